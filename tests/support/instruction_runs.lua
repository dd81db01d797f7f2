-- Runs `cyclebook instruction`, and reads what it wrote.
local expect = require "expect"
local harness = require "harness"

local runs = {}

--- Runs the command into the folder `run`, as briefly as it can.
function runs.instruction(...)
  return harness.cyclebook("instruction", "-o", "run", "--no-ports", "--patience", "0", "--repetitions", "1", ...)
end

--- The instruction of each case, as separate values.
function runs.texts_of(cases)
  local texts = {}
  for i, case in ipairs(cases) do
    texts[i] = case[1]
  end
  return table.unpack(texts)
end

--- The paths of an instruction's latencies, as "from>to", with "!" after one that has no chain.
local function paths_of(rows, text)
  local paths = {}
  for i, row in ipairs(expect.rows(rows, { instruction = text, metric = "latency" })) do
    paths[i] = ("%s>%s%s"):format(row.from, row.to, row.note:find("no chain") and "!" or "")
  end
  return table.concat(paths, " ")
end

--- Measures each case's instruction, and checks its paths and that each of its loops ran.
function runs.check_paths(cases)
  local result = runs.instruction(runs.texts_of(cases))
  expect.exit(result, 0)
  local rows = expect.csv("run/instructions.csv")
  expect.each(cases, function(case)
    expect.equal(paths_of(rows, case[1]), case[2], "the paths")
    for _, row in ipairs(expect.rows(rows, { instruction = case[1] })) do
      if row.note:find("this CPU lacks it") then
        return harness.skip_case(case[1] .. ": " .. row.note)
      elseif not row.note:find("no chain") then
        expect.measured(row)
      end
    end
  end)
  return rows, result
end

--- The row of generated.csv for a latency, or with no `from` for the throughput.
function runs.loop_of(text, from, to)
  local file = ("run/instructions/%s.generated.csv"):format(from and "latency" or "throughput")
  return expect.row(expect.csv(file), { instruction = text, from = from, to = to })
end

return runs
