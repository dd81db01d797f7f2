title "Unrolled and slower"

text [[
The Stack Overflow question “Weird performance behavior” doubles 1000 integers in C# with optimisation off: once in
a loop, and once with the statement written out 1000 times. The long version does less work, yet it took 8.0 µs to the
loop's 5.3. An answer found that each statement had its own temporary on the stack, and that the method began by
clearing 2756 bytes of its 4008-byte frame with `rep stos`. It blamed the clearing for roughly all of the difference,
and thought the cost of fetching and decoding hard to isolate.

Only the prologue was published as machine code. The statement here is a reconstruction from the answer's description:
32-bit code with three bounds checks, its variables in memory, and a temporary. One iteration is one whole call of
the method. A claim asks for half of the published effect, or for 5% where there is no figure.
]]

local ELEMENTS = 1000
local CHECKED = "mov eax, [ebp - 12]\n mov edx, [ebp - 16]\n cmp eax, [edx + 4]\n jae out_of_range\n"

-- arr[i] = arr[i] + arr[i]; i++. The index is at ebp - 12 and the array at ebp - 16.
local function statement(slot)
  local temporary = ("[ebp - %d]"):format(4016 - 4 * slot)
  return CHECKED .. "mov ecx, [edx + 4*eax + 8]\n"
    .. CHECKED .. "add ecx, [edx + 4*eax + 8]\n mov " .. temporary .. ", ecx\n"
    .. CHECKED .. "mov ecx, " .. temporary .. "\n mov [edx + 4*eax + 8], ecx\n inc dword ptr [ebp - 12]\n"
end

--- `copies` statements, in a loop unless they are all there are.
local function statements(copies, shared)
  local lines = { "mov [ebp - 16], esi\n mov dword ptr [ebp - 12], 0\n 2:" }
  for i = 0, copies - 1 do
    lines[#lines + 1] = statement(shared and 0 or i)
  end
  if copies < ELEMENTS then
    lines[#lines + 1] = "mov eax, [ebp - 12]\n mov edx, [ebp - 16]\n cmp eax, [edx + 4]\n jl 2b"
  end
  return table.concat(lines, "\n")
end

local CLEAR = "lea edi, [ebp - 0xacc]\n mov ecx, 0x2b1\n xor eax, eax\n rep stosd\n"

local OPTIMISED = [[
     mov edx, [esi + 4]
     xor eax, eax
  2: mov ecx, [esi + 4*eax + 8]
     add ecx, ecx
     mov [esi + 4*eax + 8], ecx
     inc eax
     cmp eax, edx
     jl 2b]]

-- As in .NET, the array has its length at byte 4 and its elements from byte 8. The fill makes all of them 1000.
local function method(name, work, call)
  return kernel(name) {
    bits = 32,
    count = "ebx",
    setup = "mov ebp, esp\n sub esp, 4016\n lea esi, [array]",
    loop = function(p)
      return "1:\n" .. (type(work) == "function" and work(p) or work) .. "\n dec ebx\n jnz 1b"
    end,
    teardown = "mov esp, ebp\n mov eax, [array + 8]\n mov edx, [array + 4004]\n mov ecx, [array + 4008]",
    helpers = "out_of_range: ud2",
    data = { array = { size = 4012, fill = bytes(string.pack("<i4", ELEMENTS)) } },
    call = call,
    iterations = call and 1,
    expect = { iterations = 1, eax = 2000, edx = 2000, ecx = 1000 }, -- the first, the last, and one past the end
  }
end

local LOOPED, UNROLLED = statements(1), statements(ELEMENTS)

section "Is it the clearing?"

text [[
The published methods differ in two things, unrolling and clearing, so all four combinations are measured. If the
answer is right, the time follows the clearing.
]]

local methods = measure "methods" {
  kernels = {
    method("looped", LOOPED),
    method("looped, clearing", CLEAR .. LOOPED),
    method("unrolled", UNROLLED),
    method("unrolled, clearing", CLEAR .. UNROLLED),
    method("optimised loop", OPTIMISED),
  },
  sweep = { ssbd = { false, true } },
}

local function cycles(name, ssbd)
  return methods:at { kernel = name, ssbd = ssbd or false }.cycles
end

show.listing { methods, where = { kernel = "looped, clearing", ssbd = false }, caption = "The reconstruction" }
show.bars { methods, unit = "cycles per call", caption = "Doubling 1000 integers. With ssbd, memory renaming is off" }

text(function()
  return ("The loop takes %.0f cycles a call here. Unrolling changes that by %+.0f cycles, and clearing the frame by "
    .. "a further %+.0f. With `ssbd`, where the index must pass through the store buffer from one statement to "
    .. "the next, the figures are %.0f, %+.0f and %+.0f."):format(
    cycles "looped", cycles "unrolled" - cycles "looped", cycles "unrolled, clearing" - cycles "unrolled",
    cycles("looped", true), cycles("unrolled", true) - cycles("looped", true),
    cycles("unrolled, clearing", true) - cycles("unrolled", true))
end)

claim "Doubling 1000 integers takes longer written out 1000 times than in a loop" {
  id = "C1",
  value = function() return cycles "unrolled, clearing" / cycles "looped" end,
  above = 1.25, unit = "×",
  published = { value = 8.0 / 5.3, cpu = "unknown" },
  headline = true,
}

claim "Clearing the unrolled method's stack frame accounts for most of that difference" {
  id = "C2a",
  value = function()
    return 100 * (cycles "unrolled, clearing" - cycles "unrolled") / (cycles "unrolled, clearing" - cycles "looped")
  end,
  above = 50, unit = "%",
  published = { value = 100, cpu = "unknown" },
  headline = true,
}

claim "The same clearing slows the looped method as much" {
  id = "C2b",
  value = function() return cycles "looped, clearing" / cycles "looped" end,
  above = 1.25, unit = "×",
  published = { cpu = "unknown" },
}

claim "The unrolled method takes many times as long as an optimised loop" {
  id = "C4",
  value = function() return cycles "unrolled, clearing" / cycles "optimised loop" end,
  above = 5, unit = "×",
  published = { value = 9, cpu = "unknown" },
}

section "Or the size of the code?"

text [[
Fetching and decoding can be isolated: keep the work, drop the clearing, and vary only how many copies of the statement
the loop holds. A copy is 18 instructions in about 70 bytes, so some hundreds of them outgrow a µop cache and then
a 32 KiB instruction cache. A second series shares one temporary, to tell the size of the code from that of the frame.
]]

local sizes = measure "sizes" {
  kernels = {
    method("own temporaries", function(p) return statements(p.copies) end),
    method("one temporary", function(p) return statements(p.copies, true) end),
  },
  sweep = {
    copies = quick and { 1, 10, 50, 125, 250, 500, 1000 } or { 1, 2, 5, 10, 20, 50, 100, 125, 200, 250, 500, 1000 },
  },
}

show.lines { sizes, x = "copies", log = "x", unit = "cycles per call", caption = "The same work from ever more code" }

text(function()
  local small = sizes:at { kernel = "one temporary", copies = 10 }.cycles
  local shared = sizes:at { kernel = "one temporary", copies = 1000 }.cycles
  local own = sizes:at { kernel = "own temporaries", copies = 1000 }.cycles
  return ("From 10 copies to 1000, the size of the code changes a call by %+.0f cycles. Giving each copy its own "
    .. "temporary changes it by a further %+.0f."):format(shared - small, own - shared)
end)

claim "Size alone costs time: with one temporary and no clearing, 1000 copies take longer than 10" {
  id = "C3",
  value = function()
    return sizes:at { kernel = "one temporary", copies = 1000 }.cycles
      / sizes:at { kernel = "one temporary", copies = 10 }.cycles
  end,
  above = 1.05, unit = "×",
  published = { cpu = "unknown" },
}

section "The first call"

text [[
The answer's first calls took 27.7 ms unrolled and 0.155 ms looped, most of it compilation. With no compiler, what is
left of a first call is code that no cache or branch predictor has seen. Each point below times one call, the nth since
its code was loaded.
]]

local first = measure "first" {
  kernels = { method("looped", LOOPED, "${nth_call}"), method("unrolled, clearing", CLEAR .. UNROLLED, "${nth_call}") },
  sweep = { nth_call = quick and { 1, 2, 3, 10 } or { 1, 2, 3, 4, 6, 10 } },
}

show.lines { first, x = "nth_call", unit = "cycles per call", caption = "The first calls of each method" }

claim "Even with no compiling, the unrolled method's first call takes at least twice as long as its tenth" {
  id = "C5a",
  value = function()
    return first:at { kernel = "unrolled, clearing", nth_call = 1 }.cycles
      / first:at { kernel = "unrolled, clearing", nth_call = 10 }.cycles
  end,
  above = 2, unit = "×",
  published = { cpu = "unknown" },
}

claim "Most of the published first call is the JIT's time" {
  id = "C5b",
  untestable = "the kernels are assembled beforehand, and .NET's compiler is no part of this study",
}
