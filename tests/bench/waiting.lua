-- How long a user waits: for one snippet, for the whole study, and with several jobs.
local common = require "common"
local harness = require "harness"
local loops = require "loops"

local parts = {}
local report, median = common.report, common.median

--- `asm` keeps no folder, so its waiting is left out by giving it no patience.
function parts.snippet()
  local seconds = {}
  for i = 1, common.RUNS do
    seconds[i] = common.timed(harness.program .. " asm 'imul rax, rax' --patience 0")
  end
  report("`asm`, waiting aside", ("%.2f s"):format(median(seconds)), "0.2 s", median(seconds) <= 0.2)
end

function parts.study()
  local scripts, info = harness.quote(harness.line("pwd") .. "/experiments"), {}
  local wall = common.timed(("%s run %s -o whole"):format(harness.program, scripts))
  for _, row in ipairs(harness.csv(harness.dir .. "/whole/run.csv")) do
    info[row.key] = tonumber(row.value)
  end
  report("the whole study", ("%.0f s, %.0f%% quiet"):format(wall, common.quiet_percent(info)), "60 s", wall <= 60)
  report("the same, waiting aside", ("%.0f s"):format(wall - info.waiting_seconds), "25 s",
    wall - info.waiting_seconds <= 25)
end

--- The dozen loops at 32 offsets, with one job and with two, in alternation.
function parts.jobs()
  local kernels, walls, quiet, compared, apart = {}, { {}, {} }, {}, 0, 0
  for i, loop in ipairs(loops) do
    kernels[i] = common.kernel_of(loop)
  end
  for round = 1, 3 do
    local results = {}
    for jobs = 1, 2 do
      results[jobs] = common.run(common.measuring(kernels, "offset = range(0, 62, 2)"), "--jobs " .. jobs)
      walls[jobs][round], quiet[#quiet + 1] = results[jobs].wall, common.quiet_percent(results[jobs].info)
    end
    if results[2].info.jobs ~= 2 then
      return print("skip two jobs: " .. (results[2].info.jobs_controls or "this machine has one core"))
    end
    for i, one in ipairs(results[1].points) do
      local two = results[2].points[i]
      compared, apart = compared + 1, apart + ((one.low > two.high or two.low > one.high) and 1 or 0)
    end
  end
  local ratio = median(walls[1]) / median(walls[2])
  report("two jobs over one", ("%.2f times, %.0f%% quiet"):format(ratio, median(quiet)), "1.6", ratio >= 1.6)
  report("points whose two intervals do not meet", ("%d of %d"):format(apart, compared), "5% at most",
    apart <= 0.05 * compared)
end

return parts
