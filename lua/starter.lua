title "One chain or two"

text [[Both loops do two multiplications. In the first, each must wait for the other.]]

local loops = measure "loops" {
  kernels = {
    kernel "one chain" {
      body = "imul rax, rax\n imul rax, rax",
      aarch64 = { body = "mul x1, x1, x1\n mul x1, x1, x1" }, -- optional: the same on Arm
    },
    kernel "two chains" {
      body = "imul rax, rax\n imul rbx, rbx",
      aarch64 = { body = "mul x1, x1, x1\n mul x2, x2, x2" },
    },
  },
  sweep = { offset = range(0, 56, 8) }, -- the address of the loop's first byte, modulo 4096
  counters = { "instructions", "ports" },
}

show.lines { loops, x = "offset", caption = "Cycles per iteration" }
show.ports { loops, where = { offset = 0 } }
show.listing { loops, where = { offset = 0 } }

claim "One chain takes at least half as long again as two" {
  value = function()
    return mean(loops:all { kernel = "one chain" }, "cycles") / mean(loops:all { kernel = "two chains" }, "cycles")
  end,
  above = 1.5,
}
