-- `cyclebook instruction` on 100 forms, against the figures in instlatx64.csv. Those are from the dumps of InstLatx64
-- (https://github.com/InstLatx64/InstLatx64), which AIDA64 measured on real machines.
local common = require "common"
local harness = require "harness"

local parts = {}

local TOLERANCE = 0.05

--- InstLatx64 times a chain that has one register throughout, so its latency is the longest of those that lead
--- from a register to the first output.
local function figures_of(rows, instruction)
  local found, output = {}, nil
  for _, row in ipairs(rows) do
    local value = row.instruction == instruction and row.status ~= "noisy" and tonumber(row.value)
    if value and row.metric == "throughput" then
      found.throughput = value
    elseif value and row.from ~= "flags" and row.to == (output or row.to) then
      found.latency, output = math.max(found.latency or 0, value), row.to
    end
  end
  return found
end

--- Whether every published figure of the form was matched; nil if it has none for this CPU. Prints each miss.
local function agrees(form, uarch, rows)
  local found, verdict = figures_of(rows, form.instruction), nil
  for _, metric in ipairs { "latency", "throughput" } do
    local published = tonumber(form[uarch .. " " .. metric])
    if published then
      local near = found[metric] ~= nil and math.abs(found[metric] / published - 1) <= TOLERANCE
      verdict = near and verdict ~= false
      if not near then
        print(("  %-36s %-10s %s for %.2f"):format(form.instruction, metric, common.show("%.2f", found[metric]),
          published))
      end
    end
  end
  return verdict
end

function parts.instructions()
  local forms, words, info = harness.csv("tests/bench/instlatx64.csv"), {}, {}
  for i, form in ipairs(forms) do
    words[i] = harness.quote(form.instruction)
  end
  common.timed(harness.program .. " asm nop") -- so that the core is already learnt, which has its own target
  local wall = common.timed(("%s instruction --no-ports -o table %s"):format(harness.program, table.concat(words, " ")))
  for _, row in ipairs(harness.csv(harness.dir .. "/table/run.csv")) do
    info[row.key] = row.value
  end
  local rows, compared, right = harness.csv(harness.dir .. "/table/instructions.csv"), 0, 0
  local lacking = {}
  for _, row in ipairs(rows) do
    if row.metric == "throughput" and row.note:find("this CPU lacks it") then
      lacking[row.instruction] = true
    end
  end
  local lacked, unpublished = 0, {}
  for _, form in ipairs(forms) do
    local verdict = agrees(form, info.uarch, rows)
    compared, right = compared + (verdict == nil and 0 or 1), right + (verdict and 1 or 0)
    if verdict == nil and lacking[form.instruction] then
      lacked = lacked + 1
    elseif verdict == nil then
      table.insert(unpublished, form.instruction:match("%S+"))
    end
  end
  if compared == 0 then
    print(("skip the comparison of instructions: instlatx64.csv has no figures for %s"):format(info.uarch))
  else
    print(("  not compared: %d that this CPU lacks, and %d with no published figure (%s)"):format(lacked, #unpublished,
      table.concat(unpublished, " ")))
    common.report("instructions within 5% of InstLatx64", ("%d of %d"):format(right, compared), "95%",
      right >= 0.95 * compared)
  end
  local seconds = wall - info.waiting_seconds
  common.report(("time for %d instructions, waiting aside"):format(#forms),
    ("%.1f s, for %d figures"):format(seconds, #rows), "10 s", seconds <= 10)
end

return parts
