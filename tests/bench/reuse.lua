-- The edit loop: one kernel of the study is changed, and `run --reuse` makes the new PDF.
local common = require "common"
local harness = require "harness"

local parts = {}

local EDITS = 5
local SCRIPT, KERNEL = "/study/a_call.lua", 'comparing%("compare next to branch", %d+, 0%)'

--- The seconds that the terminal gives for each measurement that was taken, summed; and how many there were.
local function measurements_in(log)
  local seconds, count = 0, 0
  for time in log:gmatch("\n[%w_]+/[^\n]-, ([%d.]+) s%f[\n]") do
    seconds, count = seconds + time, count + 1
  end
  return seconds, count
end

local function waiting_seconds(run)
  for _, row in ipairs(harness.csv(("%s/%s/run.csv"):format(harness.dir, run))) do
    if row.key == "waiting_seconds" then
      return tonumber(row.value)
    end
  end
end

-- A measurement's time includes its own waiting, which run.csv does not tell apart from that of the controls. So the
-- figure still includes the controls' waiting, and the whole wait is printed beside it.
function parts.reuse()
  harness.shell(("cp -r experiments %s/study"):format(harness.dir))
  common.timed(harness.program .. " run study -o edit-0")
  local original, rests, waits, taken = harness.read(harness.dir .. SCRIPT), {}, {}, {}
  for edit = 1, EDITS do
    local text, count = original:gsub(KERNEL, ('comparing("compare next to branch", %d, 0)'):format(6 + edit))
    assert(count == 1, "the study no longer has the kernel that this benchmark edits")
    harness.write(harness.dir .. SCRIPT, text)
    local wall, _, result =
      common.timed(("%s run study -o edit-%d --reuse edit-%d"):format(harness.program, edit, edit - 1))
    local measuring
    measuring, taken[edit] = measurements_in(result.err)
    assert(taken[edit] > 0 and result.err:find("^reusing %d+ of"), result.err)
    rests[edit], waits[edit] = wall - measuring, waiting_seconds("edit-" .. edit)
  end
  print(("  the median edit: %g measured, %.2f s of waiting"):format(common.median(taken), common.median(waits)))
  local seconds = common.median(rests)
  common.report("an edited kernel to the new PDF, measuring aside", ("%.2f s"):format(seconds), "1 s", seconds <= 1)
end

return parts
