title "Sorted data is faster to filter"

text [[The loop sums the bytes that are 128 or more. Sorting them changes only how well its branch can be predicted.]]

local SOURCE = [[
  #include <stdint.h>
  #include <stdlib.h>
  extern uint8_t values[65536];
  uint64_t sum;
  static int compare(const void *a, const void *b) { return *(const uint8_t *)a - *(const uint8_t *)b; }
  void setup(void) { if (SORTED) qsort(values, sizeof values, 1, compare); }
  void kernel(uint64_t n) {
    while (n--)
      for (int i = 0; i < 65536; i++)
        if (values[i] >= 128) { sum += values[i]; __asm__ volatile(""); } // the asm keeps the branch a branch
  }]]

local function filter(name, sorted)
  local data = { values = { size = 65536, fill = "random" } }
  return kernel(name) { c = SOURCE, cflags = "-O2 -DSORTED=" .. sorted, per = 65536, data = data }
end

local filters = measure "filters" { kernels = { filter("unsorted", 0), filter("sorted", 1) } }

show.bars { filters, unit = "cycles per byte", caption = "The same bytes in two orders" }

claim "Unsorted data takes at least twice as long" {
  value = function() return filters:at { kernel = "unsorted" }.cycles / filters:at { kernel = "sorted" }.cycles end,
  above = 2, unit = "×",
}
