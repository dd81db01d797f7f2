-- How time and memory grow with the points.
local common = require "common"
local harness = require "harness"

local parts = {}

local function sweep_of(count)
  return common.measuring(
    { [[kernel "k" { body = "add rax, ${n}\n imul rbx, rbx\n mov [rsp - 8], rax\n xor ecx, ecx" }]] },
    "n = range(1, " .. count .. ")")
end

local METRICS = {
  { "at", "p.cycles / m:at { n = 1 }.cycles" },
  { "a list", "p.cycles / mean(m:all { n = { p.n - 1, p.n, p.n + 1 } })" },
  { "fastest", "p.cycles / m:fastest {}.cycles" },
  { "the mean of all", "p.cycles / mean(m:all {})" },
}

local function figure_of(metric)
  return ("show.lines { m, metric = function(p) return %s end }\n"):format(metric)
end

-- The time that `report` takes for 2,000 points, with a metric that makes a query at each.
function parts.queries()
  local script = sweep_of(2000)
  common.run(script, "--patience 0 --repetitions 3")
  for _, metric in ipairs(METRICS) do
    harness.write(harness.dir .. "/b.lua", script .. figure_of(metric[2]))
    local seconds = common.timed(harness.program .. " report run --script b.lua")
    common.report("the report of 2000 points, with a query by " .. metric[1], ("%.1f s"):format(seconds), "3 s",
      seconds <= 3)
  end
end

-- Whole runs from script to PDF, with a figure and a claim. This part takes a quarter of an hour or more, so it runs
-- only with ONLY=huge.
function parts.huge()
  local cells = figure_of(METRICS[3][2])
    .. "claim 'flat' { below = 1.1, value = function() return m:slowest {}.cycles / mean(m:all {}) end }"
  local small = common.run(sweep_of(4096) .. cells, "--patience 0")
  local large = common.run(sweep_of(40960) .. cells, "--patience 0")
  common.report("a whole run of 40960 points, over one of 4096",
    ("%.0f / %.0f s = %.2f"):format(large.wall, small.wall, large.wall / small.wall), "10",
    large.wall <= 10 * small.wall)
  common.report("the memory of the run of 40960 points", ("%.0f MB"):format(large.megabytes), "500 MB",
    large.megabytes <= 500)
end

return parts
