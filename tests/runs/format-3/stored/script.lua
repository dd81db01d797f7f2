title "A stored run"

local multiplies = require "multiplies"

local loops = measure "loops" {
  kernels = {
    kernel "=chain, \"quoted\"" { body = multiplies, unroll = 2, per = 2 },
    kernel "compiled" {
      c = "extern volatile char cell[];\nvoid kernel(uint64_t n) { while (n--) cell[0]++; }",
      data = { cell = { size = 64, fill = "random" } },
    },
    kernel "crashes" { body = "ud2" },
    kernel "skipped" { body = "nop", requires = { "no_such_flag" } },
  },
  sweep = { offset = { 0, 60 }, ssbd = { true }, word = { "007" } },
  repetitions = 3,
  counters = { "instructions", "page_faults" },
}

show.lines { loops, x = "offset" }
show.listing { loops, where = { offset = 60 } }

local function claim_of(name, bound)
  claim(name) { above = bound, value = function() return loops:at { kernel = name, offset = 0 }.cycles end }
end

claim_of("=chain, \"quoted\"", 2)
claim_of("compiled", 1000)
claim_of("crashes", 1)

local speeds = measure "speeds" {
  kernels = {
    kernel "every 16th" {
      offset = 28,
      loop = "1: mov eax, edi\n and eax, 15\n je 2f\n xor eax, eax\n jmp 3f\n 2: mov eax, 1\n 3: add esi, eax\n"
        .. "dec rdi\n jnz 1b",
    },
  },
  repetitions = 7,
}

claim "several speeds" { above = 2, value = function() return speeds:at {}.cycles end }

claim "two runs" {
  above = 0.01,
  value = function() return speeds:at {}.cycles / loops:at { kernel = "compiled", offset = 0 }.cycles end,
}
