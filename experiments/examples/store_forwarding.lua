title "Store forwarding at every overlap"

text [[
An 8-byte store is followed by a 4-byte load, each at every byte of a cache line. A load that lies within the store
can be forwarded from it; one that only overlaps it must wait until the store has reached the cache. The idea is from
Henry Wong's “Store-to-Load Forwarding and Memory Disambiguation in x86 Processors” (2014).
]]

local BYTES = range(0, quick and 11 or 63)

local overlaps = measure "overlaps" {
  kernels = {
    kernel "store, load" {
      body = "mov [rip + block + ${store}], rax\n mov eax, [rip + block + ${load}]",
      unroll = 8,
      data = { block = { size = 128 } },
    },
  },
  sweep = { store = BYTES, load = BYTES },
  repetitions = 3,
}

show.heatmap { overlaps, x = "load", y = "store", caption = "Cycles for the pair, by the first byte of each" }
