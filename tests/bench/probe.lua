-- Loops of known composition, and loops built to have one bottleneck, for judging the port probe.
local probe = {}

probe.units = { "slots", "alu", "mul", "shift", "branch", "load", "store", "fadd", "fmul", "shuffle", "valu", "vshift",
  "vmul", "align", "extract", "bits" }

local GENERAL = { "rax", "rbx", "rcx", "rdx", "r8", "r9", "r10", "r11" }

-- Instructions for each kind of unit. R stands for a general register and X for a vector register.
local FORMS = {
  slots = { "nop", "nop dword ptr [rax]" },
  alu = { "xor R, rsi", "sub R, rsi", "and R, 77" },
  mul = { "imul R, rsi", "imul R, rsi, 9" },
  shift = { "shr R, 5", "sar R, 2" },
  branch = { "test rsi, rsi\n jnz 9f\n 9:" },
  load = { "mov R, [rsp - 128]", "mov R, [rip + cell]" },
  store = { "mov [rsp - 16], R", "mov [rsp - 264], rsi" },
  fadd = { "vaddpd X, xmm9, xmm9", "vsubps X, xmm9, xmm10" },
  fmul = { "vmulpd X, xmm9, xmm9", "vmulss X, xmm9, xmm10" },
  shuffle = { "vshufps X, xmm9, xmm10, 27", "vshufpd X, xmm9, xmm10, 1" },
  valu = { "vpsubq X, xmm9, xmm10", "vpaddw X, xmm9, xmm10" },
  vshift = { "vpsrlq X, xmm9, 7", "vpsraw X, xmm10, 2" },
  vmul = { "vpmulhw X, xmm9, xmm10", "vpmulhuw X, xmm9, xmm10" },
  align = { "vpalignr X, xmm9, xmm10, 5" },
  extract = { "vmovq R, xmm9" },
  bits = { "andn R, rsi, rbp", "andn R, R, rsi" },
}

local function instruction(unit, position, form)
  return (FORMS[unit][form]:gsub("R", GENERAL[position % 8 + 1]):gsub("X", "xmm" .. position % 8))
end

-- Cores differ on whether a decrement and its branch are one µop, but all fuse a test and its branch.
local function closed(body)
  return "1: " .. body .. "\n sub rdi, 1\n test rdi, rdi\n jnz 1b"
end

--- A whole loop, and how many instructions of each kind it has.
function probe.random_loop()
  local lines, counts = {}, { alu = 1, branch = 1 }
  for position = 1, math.random(4, 14) do
    local unit = probe.units[math.random(#probe.units)]
    counts[unit], lines[position] = (counts[unit] or 0) + 1, instruction(unit, position, math.random(#FORMS[unit]))
  end
  return closed(table.concat(lines, "\n")), counts
end

--- The µops that the probe should find on each set of ports, by the set's first kind, and in the issue slots.
--- `same(a, b)` tells whether two kinds have one set.
function probe.expected(counts, same)
  local expected = { slots = 0 }
  for _, kind in ipairs(probe.units) do
    local count = counts[kind] or 0
    expected.slots = expected.slots + count
    for _, first in ipairs(probe.units) do
      if kind ~= "slots" and same(first, kind) then
        expected[first] = (expected[first] or 0) + count
        break
      end
    end
  end
  return expected
end

--- A body of `count` instructions for one unit, after one instruction for the unit `other` if that is given.
local function repeated(unit, count, other)
  local lines = { other and instruction(other, 7, 1) }
  for position = 1, count do
    lines[#lines + 1] = instruction(unit, position, #FORMS[unit])
  end
  return table.concat(lines, "\n")
end

-- Each entry is a body, and words that the probe's note on its bottleneck must contain.
probe.bounded = {
  { repeated("alu", 23), "alu" },
  { repeated("alu", 15, "fadd"), "alu" },
  { repeated("mul", 6), "the mul" },
  { repeated("mul", 4, "load"), "the mul" },
  { repeated("shift", 12), "shift" },
  { repeated("branch", 11), "branch" },
  { repeated("load", 15), "load" },
  { repeated("load", 12, "fmul"), "load" },
  { repeated("store", 10), "store" },
  { repeated("fadd", 10), "fadd" },
  { repeated("fmul", 10), "fmul" },
  { repeated("fmul", 8, "alu"), "fmul" },
  { repeated("shuffle", 10), "shuffle" },
  { repeated("slots", 29), "front end" },
  { "jmp 1f\n 1: jmp 2f\n 2: jmp 3f\n 3:", "front end" },
  { "add rax, rbx\n jmp 1f\n .p2align 6\n 1: jmp 2f\n .p2align 6\n 2:", "front end" },
  { ("imul rax, rax\n"):rep(3), "chain" },
  { ("add rax, rbx\n"):rep(6), "chain" },
  { ("vaddpd xmm0, xmm0, xmm1\n"):rep(2), "chain" },
  { "mov rax, [rsp + rax - 64]\n mov rax, [rsp + rax - 64]", "chain" },
}

return probe
