title "gcc against clang, wherever the code lands"

text [[
One build of each compiler compares two addresses as much as two compilers. Here the function starts at each offset
in a cache line, with the compilers' own loop alignment off.
]]

local SOURCE = [[
  #include <stdint.h>
  uint64_t count;
  void kernel(uint64_t n) {
    uint64_t found = 0;
    for (uint64_t i = 0; i < n; i++) found += i % 3 == 0 || i % 16 == 1;
    count = found;
  }]]

local function built_by(cc)
  local cflags = "-O2 -fno-tree-vectorize -falign-functions=1 -falign-loops=1"
  return kernel(cc) { c = SOURCE, cc = cc, cflags = cflags, expect = { iterations = 48, count = 18 } }
end

local builds = measure "builds" {
  kernels = { built_by "gcc", built_by "clang" },
  sweep = { offset = range(0, 63, quick and 8 or 1) },
}

show.lines { builds, caption = "The same function from two compilers" }
show.distribution { builds, x = "offset", caption = "All offsets together" }
show.listing { builds, where = { offset = 0 } }
