title "A sum in a register or on the stack"

text [[
The Stack Overflow question “What is the reason of so different durations of same code blocks execution?” times two
identical C# loops that sum the integers below 999,999,999. The first took 0.369 s and the second 2.264 s. The answer
found that the 32-bit JIT had run out of registers, and kept the second sum on the stack. It put the cost down to the
L1 cache's latency of 3 cycles and to a store buffer overwhelmed by the writes.

Only the two `add` instructions were published; the counter and branch around them are a reconstruction. The loops run
as 32-bit code, both normally and with `ssbd`, which turns off the memory renaming by which recent cores make a stack
slot as fast as a register. A claim asks for half of the published effect, or for 5% where there is no figure.
]]

if host.arch == "aarch64" then
  text [[This machine runs AArch64 versions on 32-bit registers, where an add to memory is a load, an add and a store.]]
end

local BOTH = { false, true }
local SLOT = "dword ptr [ebp - 0x24]"
local ARM_SLOT = "[sp, 4]"
local TOTAL = 2051657985

local function arm_add(from, to)
  return ("ldr w4, %s\n add w4, w4, w1\n str w4, %s"):format(from, to)
end

-- A sample runs the last iterations of the original. It starts from the sum of those that it skips, m(m - 1)/2, so
-- that it must end with the published total.
local function summing(name, work, result, arm_work)
  return kernel(name) {
    bits = 32,
    setup = [[
      mov ebp, esp
      mov ecx, 999999999
      sub ecx, edi
      lea eax, [ecx - 1]
      mul ecx
      shrd eax, edx, 1
      mov esi, eax
      mov [ebp - 0x24], eax
      mov eax, ecx]],
    loop = function(p)
      return "1:\n" .. (type(work) == "function" and work(p) or work) .. "\n inc eax\n cmp eax, 999999999\n jl 1b"
    end,
    teardown = "mov ebx, " .. (result or SLOT),
    expect = { iterations = 1000, eax = 999999999, ebx = result and TOTAL },
    aarch64 = {
      setup = [[
        mov w3, 0xc9ff
        movk w3, 0x3b9a, lsl 16
        sub w1, w3, w0
        sub x2, x1, 1
        mul x2, x2, x1
        lsr x2, x2, 1
        str w2, ]] .. ARM_SLOT,
      loop = function(p)
        local lines = type(arm_work) == "function" and arm_work(p) or arm_work
        return "1:\n" .. lines .. "\n add w1, w1, 1\n cmp w1, w3\n b.lt 1b"
      end,
      teardown = result == "esi" and "mov w5, w2" or "ldr w5, " .. ARM_SLOT,
      expect = { iterations = 1000, w1 = 999999999, w5 = result and TOTAL },
    },
  }
end

section "The two loops"

local sums = measure "sums" {
  kernels = {
    summing("register", "add esi, eax", "esi", "add w2, w2, w1"),
    summing("stack", "add " .. SLOT .. ", eax", SLOT, arm_add(ARM_SLOT, ARM_SLOT)),
    summing("register, also stored", "add esi, eax\n mov " .. SLOT .. ", esi", SLOT,
      "add w2, w2, w1\n str w2, " .. ARM_SLOT),
    summing("load, add, store elsewhere", "mov edx, [ebp - 0x44]\n add edx, eax\n mov " .. SLOT .. ", edx", nil,
      arm_add("[sp, 36]", ARM_SLOT)),
  },
  sweep = { ssbd = BOTH },
  counters = { "instructions", "ports" },
}

local function cycles(name, ssbd)
  return sums:at { kernel = name, ssbd = ssbd }.cycles
end

show.listing { sums, where = { kernel = "stack", ssbd = false }, caption = "The other loop adds to esi instead" }
show.bars { sums, caption = "The two loops, and two controls that store as often but never reload what they stored" }

text(function()
  local normal, ssbd = cycles("stack", false), cycles("stack", true)
  return ("Here the sum takes %.2f cycles an iteration in a register and %.2f on the stack, or %.2f with `ssbd`. %s")
    :format(cycles("register", false), normal, ssbd, ssbd > 1.5 * normal
      and "So this core normally hides much of the cost of the spill."
      or "So `ssbd` uncovers little on this core.")
end)

for _, ssbd in ipairs(BOTH) do
  local setting = ssbd and ", with memory renaming off (ssbd)" or ""
  claim("A sum takes much longer on the stack than in a register" .. setting) {
    id = ssbd and "D1b" or "D1a",
    value = function() return cycles("stack", ssbd) / cycles("register", ssbd) end,
    above = 3.5, unit = "×",
    published = { value = 2.264 / 0.369, cpu = "unknown" },
    headline = true,
  }
end

show.ports {
  sums,
  where = { kernel = { "register", "stack" }, ssbd = false },
  caption = "The stack adds a load and a store to each iteration",
}

section "A full store buffer, or a chain through it?"

text [[
If the number of stores were the trouble, a loop that stores as often would be as slow, and a second sum on the stack
would double the time. The rival explanation is latency: each `add` needs the result of the one before, which it gets
by store forwarding. Then stores that nothing reloads are cheap, and further sums overlap with the first.
These claims use `ssbd`, so that there is a cost to explain.
]]

--- `add` gives the code for the sum at a distance in bytes.
local function each_sum(add)
  return function(p)
    local lines = {}
    for i = 1, p.sums do
      lines[i] = add(4 * i)
    end
    return table.concat(lines, "\n")
  end
end

local several = measure "several" {
  kernels = {
    summing("stack", each_sum(function(at) return ("add [ebp - %d], eax"):format(0x20 + at) end), SLOT,
      each_sum(function(at) return arm_add("[sp, " .. at .. "]", "[sp, " .. at .. "]") end)),
  },
  sweep = { sums = quick and { 1, 2, 4, 8, 12 } or range(1, 12), ssbd = BOTH },
}

show.lines { several, x = "sums", caption = "Several independent sums on the stack" }

claim "Stores overwhelm the store buffer: as many stores with no reload slow the register loop as much (ssbd)" {
  id = "D2a",
  value = function() return cycles("register, also stored", true) / cycles("register", true) end,
  above = 3.5, unit = "×",
  published = { cpu = "unknown" },
}

claim "The rival cause is the chain: the stack takes much longer than an unchained load, add and store (ssbd)" {
  id = "D2b",
  value = function() return cycles("stack", true) / cycles("load, add, store elsewhere", true) end,
  above = 3.5, unit = "×",
}

claim "Two sums on the stack overlap: they take nearer the time of one than twice that (ssbd)" {
  id = "D2c",
  value = function()
    return several:at { sums = 2, ssbd = true }.cycles / several:at { sums = 1, ssbd = true }.cycles
  end,
  below = 1.5, unit = "×",
}

text [[The L1 cache's own latency is the time of a load whose address is the result of the load before.]]

local loads = measure "loads" {
  kernels = {
    kernel "dependent loads" {
      bits = 32,
      body = "mov esi, [esi]",
      unroll = 16,
      data = { ring = { size = 4096, fill = chase(64), cursor = "esi" } },
      aarch64 = { body = "ldr x1, [x1]", data = { ring = { size = 4096, fill = chase(64), cursor = "x1" } } },
    },
  },
}

show.table { loads, metric = "cycles", unit = "cycles per load", caption = "A chain of loads within 4 KiB" }

claim "A load from the L1 cache takes 3 cycles" {
  id = "D3",
  value = function() return loads:at {}.cycles end,
  above = 2.5, below = 3.5, unit = "cycles",
  published = { value = 3, cpu = "unknown" },
}

section "Eight more registers"

text [[
The answer's remedy was x64, with 16 registers to x86's 8, though it noted that only the older of two JITs made use of
them. Here a C compiler stands in for the JIT, and is given more and more sums to keep alive in one loop. Ten are too
many for 32-bit code and few enough for 64-bit code.
]]

-- The empty asm hides that all sums add the same value, which would let the compiler keep only one.
local function live_sums(p)
  local function each(line)
    local lines = {}
    for i = 1, p.sums do
      lines[i] = line:gsub("#", i)
    end
    return table.concat(lines, "\n")
  end
  return ([[
    #include <stdint.h>
    uint64_t total;
    void kernel(uint64_t n) {
      %s
      for (uint32_t i = n; i; i--) {
        %s
      }
      total = 0 %s;
    }]]):format(each "uint32_t sum# = 0;", each '__asm__ volatile("" : "+r"(i)); sum# += i;', each "+ sum#")
end

local function compiled(bits)
  return kernel(bits .. "-bit") {
    c = live_sums,
    bits = bits,
    cflags = "-O2 -fno-tree-vectorize",
    expect = { iterations = 100, total = function(p) return 5050 * p.sums end },
  }
end

local spills = measure "spills" {
  kernels = { compiled(32), compiled(64) },
  sweep = { sums = quick and { 2, 6, 10, 14, 18 } or range(2, 18, 2), ssbd = BOTH },
}

show.lines { spills, x = "sums", caption = "Compiled C with more and more live sums" }

for _, ssbd in ipairs(BOTH) do
  claim("Ten live sums take longer in 32-bit code than in 64-bit code" .. (ssbd and " (ssbd)" or "")) {
    id = ssbd and "D4b" or "D4a",
    value = function()
      return spills:at { kernel = "32-bit", sums = 10, ssbd = ssbd }.cycles
        / spills:at { kernel = "64-bit", sums = 10, ssbd = ssbd }.cycles
    end,
    above = 1.05, unit = "×",
    published = { cpu = "unknown" },
  }
end
