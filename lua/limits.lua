-- What a notebook may ask for. docs/notebooks.md lists these with the runner's own limits.
return {
  points = 200000,
  repetitions = 1000,
  unroll = 1 << 20,
  data_bytes = 1 << 38,
  alignment = 1 << 30,
  buffers = 64,
  threads = 64,
  stack_offset = 1 << 20,
  counters = 256,
  calls = 100000,
}
