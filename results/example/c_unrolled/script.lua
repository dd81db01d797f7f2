title "Unrolled and slower"

local SOURCE = cite { title = "Weird performance behavior", source = "a question and its answers on Stack Overflow" }

text(([[
A question on Stack Overflow %s doubles 1000 integers in C# with optimisation off: once in
a loop, and once with the statement written out 1000 times. The long version does less work, yet it took 8.0 µs to the
loop's 5.3. An answer found that each statement had its own temporary on the stack, and that the method began by
clearing 2756 bytes of its 4008-byte frame with `rep stos`. It blamed the clearing for roughly all of the difference,
and thought the cost of fetching and decoding hard to isolate.

Only the prologue was published as machine code. The statement here is a reconstruction from the answer's description:
32-bit code with three bounds checks, its variables in memory, and a temporary. One iteration is one whole call of
the method.
]]):format(SOURCE))

local claims = {} -- the results that the conclusion reads, by id

local function holds(id) return claims[id].verdict == "holds" end
local function refuted(id) return claims[id].verdict == "differs" or claims[id].verdict == "fails" end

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

local function cycles(name)
  return methods:at { kernel = name, ssbd = false }.cycles
end

show.listing { methods, where = { kernel = "looped, clearing", ssbd = false }, caption = "The reconstruction" }
show.bars { methods, unit = "cycles per call", caption = "Doubling 1000 integers in five ways" }

claims.C1 = claim "Doubling 1000 integers takes longer written out 1000 times than in a loop" {
  id = "C1",
  value = function() return cycles "unrolled, clearing" / cycles "looped" end,
  above = 1.25, unit = "×",
  published = { value = 8.0 / 5.3, cpu = "unknown" },
  headline = true,
}

claim "The unrolled statements execute fewer instructions than the loop" {
  id = "C1b",
  value = function()
    return methods:at { kernel = "unrolled", ssbd = false }.instructions
      / methods:at { kernel = "looped", ssbd = false }.instructions
  end,
  below = 0.95, unit = "×",
}

claims.C2a = claim "Clearing the unrolled method's stack frame accounts for most of that difference" {
  id = "C2a",
  value = function()
    return 100 * (cycles "unrolled, clearing" - cycles "unrolled") / (cycles "unrolled, clearing" - cycles "looped")
  end,
  above = 50, unit = "%",
  published = { value = 100, cpu = "unknown" },
}

claims.C2b = claim "The same clearing slows the looped method as much" {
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
the loop holds. A copy is 18 instructions in 72 bytes. A second series shares one temporary, to tell the size of the
code from that of the frame.

A thousand copies may not be enough for today's cores, so a variant goes on to 256 KiB of code, which no µop cache or
first-level instruction cache holds. It also tries the statement as an optimiser would write it: a load, an add and a
store in 14 bytes, which wait for nothing and so depend far more on being fetched.
]]

local sizes = measure "sizes" {
  kernels = {
    method("own temporaries", function(p) return statements(p.copies) end),
    method("one temporary", function(p) return statements(p.copies, true) end),
  },
  sweep = {
    copies = quick and { 1, 2, 10, 50, 125, 250, 500, 1000 } or { 1, 2, 5, 10, 20, 50, 100, 125, 200, 250, 500, 1000 },
  },
}

local KIB = 1024

--- A loop of about `code_kib` KiB, in which `statement_for(i)` doubles element i. It goes over the array again and
--- again if it has more statements than there are elements.
local function written_out(name, statement_bytes, restart, statement_for)
  local function count(p) return p.code_kib * KIB // statement_bytes end
  return kernel(name) {
    bits = 32,
    count = "ebx",
    setup = "mov ebp, esp\n sub esp, 4016\n lea esi, [array]\n mov [ebp - 16], esi",
    loop = function(p)
      local lines = { "1:" }
      for i = 0, count(p) - 1 do
        -- The statements repeat after ELEMENTS, so only the first are written anew.
        lines[#lines + 1] = i >= ELEMENTS and lines[#lines + 1 - ELEMENTS]
          or (i == 0 and restart or "") .. statement_for(i)
      end
      return table.concat(lines, "\n") .. "\n dec ebx\n jnz 1b"
    end,
    teardown = "mov esp, ebp",
    helpers = "out_of_range: ud2",
    per = count,
    data = { array = { size = 4012, fill = bytes(string.pack("<i4", ELEMENTS)) } },
  }
end

local CODE_KIB = quick and { 2, 64, 256 } or { 2, 8, 16, 32, 64, 128, 256 }

local long = measure "long" {
  kernels = {
    written_out("reconstructed", 72, "mov dword ptr [ebp - 12], 0\n", function() return statement(0) end),
    written_out("optimised", 14, "", function(i)
      return ("{disp32} mov ecx, [esi + %d]\n add ecx, ecx\n {disp32} mov [esi + %d], ecx")
        :format(8 + 4 * i, 8 + 4 * i)
    end),
  },
  sweep = { code_kib = CODE_KIB },
}

show.lines {
  sizes, x = "copies", log = "x", width = "column", unit = "cycles per call", xlabel = "copies of the statement",
  caption = "The same work from ever more code",
}
show.lines {
  long, log = "x", relative_to = { code_kib = 2 }, width = "column",
  xlabel = "size of the code (KiB)", ylabel = "time over that at 2 KiB",
  caption = "The variant: the time of a statement, as the code outgrows the caches",
}

local LONG = {
  { id = "C1c", kernel = "reconstructed", words = "the reconstructed statement" },
  { id = "C1d", kernel = "optimised", words = "an optimised statement" },
}

for _, row in ipairs(LONG) do
  claims[row.id] = claim(("written out often enough, %s takes longer than in a small loop"):format(row.words)) {
    id = row.id, variant_of = "C1",
    value = function()
      local larger = long:slowest { kernel = row.kernel, code_kib = function(size) return size > 2 end }
      return larger.cycles / long:at { kernel = row.kernel, code_kib = 2 }.cycles
    end,
    above = 1.25, unit = "×",
  }
end

claims.C3 = claim "Size alone costs time: with one temporary and no clearing, 1000 copies take longer than 10" {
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
left is that the caches and the branch predictor have yet to learn the code, which can take them more than one call.
Each point below times one call, the nth since its code was loaded.
]]

local first = measure "first" {
  kernels = { method("looped", LOOPED, "${nth_call}"), method("unrolled, clearing", CLEAR .. UNROLLED, "${nth_call}") },
  sweep = { nth_call = quick and { 1, 2, 3, 10 } or { 1, 2, 3, 4, 6, 10 } },
}

show.lines {
  first, x = "nth_call", width = "column", unit = "cycles per call", xlabel = "number of the call",
  caption = "The first calls of each method",
}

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

section "Conclusion"

--- The nearest variant that shows the effect, in words; nil if there is none.
local function restored()
  for _, row in ipairs(LONG) do
    if holds(row.id) then
      return ("%s takes %.2f× as long once it is written out to %d KiB of code (%s)"):format(row.words,
        claims[row.id].value, long:slowest { kernel = row.kernel }.code_kib, row.id)
    end
  end
end

local function clearing_is_cheap()
  return refuted "C2b" and claims.C2b.value < 1.05 and not holds "C2a"
end

local function clearing()
  if not holds "C2b" and not refuted "C2b" then
    return ""
  end
  return ("Clearing the frame changes the looped method's %.0f cycles by %+.0f (C2b)%s."):format(
    cycles "looped", cycles "looped, clearing" - cycles "looped",
    holds "C2a" and ", and accounts for most of what unrolling costs, as the answer said (C2a)"
      or clearing_is_cheap() and ", so it is too cheap on this core to be the cause that the answer took it for" or "")
end

--- Two copies fit any cache, so what they cost is no effect of size.
local function two_copies()
  if not holds "C3" and not refuted "C3" then
    return ""
  end
  local function time(copies) return sizes:at { kernel = "one temporary", copies = copies }.cycles end
  return time(2) > 1.05 * time(1) and ("Just two copies of the statement already take %.2f× as long as one, so that "
    .. "much is no effect of size."):format(time(2) / time(1)) or ""
end

local function share()
  return refuted "C2a" and claims.C2a.value < 0 and claims.C1.value > 1
    and "The share in C2a is negative because the unrolled method ran faster with the clearing than without." or ""
end

local function fetching()
  if holds "C3" then
    return ("With no clearing, 1000 copies take %.2f× as long as 10 on average (C3)."):format(claims.C3.value)
  end
  return refuted "C3" and ("The size of the code costs under 5%% (C3): a statement takes %.1f cycles even in a loop, "
    .. "which leaves time to fetch its 72 bytes."):format(cycles "looped" / ELEMENTS) or ""
end

text(function()
  local finding = "This run cannot tell whether the unrolled method is slower."
  if holds "C1" or refuted "C1" then
    finding = ("The reconstruction %s the published effect here: unrolled, it takes %.2f× as long as looped, against "
      .. "1.51× published."):format(holds "C1" and "shows" or "does not show", claims.C1.value)
  end
  local how = restored()
  local variant = how and "Long code can be slow code on this core: " .. how .. "."
    or refuted "C1c" and refuted "C1d" and "No size that was tried makes a statement 25% slower." or ""
  return table.concat({ finding, clearing(), share(), two_copies(), fetching(), variant }, " ")
end)

abstract(function()
  local words = "A method was reported to take 1.51× as long unrolled, because it clears a large stack frame "
    .. SOURCE .. ". "
  if not holds "C1" and not refuted "C1" then
    return words .. "This run cannot tell whether it does so here."
  end
  local how = refuted "C1" and restored()
  return words .. ("Here it takes %.2f× as long%s.%s"):format(claims.C1.value,
    clearing_is_cheap() and ", and the clearing costs little" or "", how and " But " .. how .. "." or "")
end)
