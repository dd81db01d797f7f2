-- The notebook that `cyclebook instruction` writes. The command replaces all that comes before the title.
local COUNTERS = { "ports" }
local INSTRUCTIONS = { { "nop", paths = {} } }
local BRIDGES = {}

title "Latency, throughput and ports"

text [[
A latency is the time from one input of an instruction to one of its outputs. It is measured with a chain of copies,
each of which waits for the one before. Throughput is the time for each of many copies that do not wait for each other,
so a lower figure is faster.
]]

-- An instruction is written for one architecture, so it goes in that one's table.
local function timing(name, fields)
  return kernel(name) { [host.arch] = fields }
end

local copies, chains = {}, {}
for _, instruction in ipairs(INSTRUCTIONS) do
  local code, syntax = instruction[1], instruction.syntax
  table.insert(copies, timing(code, { throughput = code, syntax = syntax }))
  for _, path in ipairs(instruction.paths) do
    local from, to = path[1], path[2]
    local name = from and ("%s: %s → %s"):format(code, from, to) or code
    table.insert(chains, timing(name, { latency = code, from = from, to = to, syntax = syntax }))
  end
end
for _, bridge in ipairs(BRIDGES) do
  table.insert(chains, timing("bridge " .. bridge, { latency = bridge }))
end

measure "throughput" { kernels = copies, counters = COUNTERS, default_table = false }

if #chains > 0 then
  measure "latency" { kernels = chains, default_table = false }
end
