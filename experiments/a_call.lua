title "A call that speeds up a loop"

text [[
In 2013 Eli Bendersky found a loop on an Intel i7 that ran faster once a call to an empty function was put
into it ("Intel i7 loop performance anomaly", eli.thegreenplace.net). The loop adds to a global, so each
iteration's load must wait for the previous iteration's store. Readers of the Hacker News thread on the post
tried many variants, and offered several explanations. The figures marked as published are theirs.

Many recent cores hide that wait by memory renaming. Every loop here therefore runs twice: as a program
normally would, and with `ssbd`, which makes such a core forward through its store buffer as the older ones did.
]]

local BOTH = { false, true }
local counter = { counter = { size = 8 } }

-- The original counts rax up to 400,000,000. Starting it short of that keeps the bytes as they were.
local function original(name, first, length)
  return kernel(name) {
    setup = "mov eax, 400000000\n sub rax, rdi",
    loop = "1:\n" .. first .. [[

      mov rdx, [rip + counter]
      add rdx, rax
      add rax, 1
      cmp rax, 400000000
      mov [rip + counter], rdx
      jne 1b]],
    helpers = "empty: rep ret",
    data = counter,
    offset = 56,
    expect = { iterations = 1000, rax = 400000000, bytes = length },
  }
end

local calls = measure "calls" {
  kernels = {
    original("tight", "", 29),
    original("call", "call empty", 34),
    original("two calls", "call empty\n call empty"),
    original("two jumps", "jmp 2f\n 2: jmp 3f\n 3:"),
  },
  sweep = { ssbd = BOTH },
  counters = { "instructions", "ports" },
}

show.listing { calls, where = { kernel = { "tight", "call" }, ssbd = false } }
show.bars { calls, caption = "The original loop and its variants" }
show.ports { calls, where = { kernel = { "tight", "call" }, ssbd = false } }

claim "The call makes the loop faster" {
  id = "A1",
  value = function()
    return calls:at { kernel = "tight", ssbd = false }.cycles / calls:at { kernel = "call", ssbd = false }.cycles
  end,
  above = 1.05,
  published = { value = 6.65 / 5.84, cpu = "haswell" },
}
local B = measure "b" { kernels = { kernel "mod" { bits=32, count="edi", setup="mov edx, 1000000000\n sub edx, edi\n xor edi, edi", loop=[[
1: mov eax, edx
 and eax, 15
 test eax, eax
 je 2f
 xor eax, eax
 jmp 3f
2: mov eax, 1
3: add edi, eax
 inc edx
 cmp edx, 1000000000
 jb 1b]], expect={bytes=29, iterations=1600, edi=100} } }, sweep={offset=range(0,63)} }
show.lines{B}
