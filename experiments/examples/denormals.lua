title "What a denormal costs"

text [[
Some cores leave their fast path when a number is too small to be normalised. The flush-to-zero and denormals-are-zero
bits of MXCSR make the core treat such numbers as 0. This chain multiplies a number by 1, over and over.
]]

local function multiplying(name, number)
  return kernel(name) {
    setup = "ldmxcsr [rip + mode]\n movsd xmm0, [rip + numbers]\n movsd xmm1, [rip + numbers + 8]",
    body = "mulsd xmm0, xmm1",
    unroll = 8,
    data = {
      numbers = { size = 16, fill = bytes(string.pack("<dd", number, 1)) },
      mode = { size = 4, fill = function(p) return bytes(string.pack("<I4", p.flush and 0x9fc0 or 0x1f80)) end },
    },
  }
end

local chains = measure "chains" {
  kernels = { multiplying("normal", 1.5), multiplying("denormal", 1e-310) },
  sweep = { flush = { false, true } },
}

show.bars { chains, caption = "The latency of a multiply" }

claim "With flushing, a denormal costs no more than a normal number" {
  value = function()
    return chains:at { kernel = "denormal", flush = true }.cycles / chains:at { kernel = "normal", flush = true }.cycles
  end,
  below = 1.05, unit = "×",
}
