-- Makes run folders with made-up readings, so that a test knows every number that a report should print. A staged run
-- is a copy of a real run, with its samples rewritten.
local expect = require "expect"
local harness = require "harness"

local staged = {}

local CHAIN, OVERHEAD, ITERATIONS = 15000, 50, 100000
local RUN_INFO = {
  ticks_per_second = 3000000000, calibration_cycles = CHAIN, gate_slots = 4 * CHAIN, gate_floor_cycles = CHAIN,
  seed = 1, uarch = "zen3", cpu_id = "a staged CPU", multiply_cycles = 3, gate_doubt = "", gate_problem = "",
}
local CONTROLS = { add = 1, multiply = 3 }

--- Rewrites a CSV file, after `change(row)` has edited each row.
function staged.rewrite_csv(name, change)
  local rows = expect.csv(name)
  local lines = { table.concat(rows.header, ",") }
  for _, row in ipairs(rows) do
    change(row)
    local cells = {}
    for i, column in ipairs(rows.header) do
      cells[i] = '"' .. tostring(row[column]):gsub('"', '""') .. '"'
    end
    lines[#lines + 1] = table.concat(cells, ",")
  end
  expect.write(name, table.concat(lines, "\r\n") .. "\r\n")
end

-- In a staged run, one tick is one cycle. Whatever the host counted is dropped, so every host gives the same run. A
-- `busy` reading doubles the time of the gate, the NOP loop that shows whether another thread shares the core.
local function rewrite_samples(stem, read)
  local points = expect.csv(stem .. "points.csv")
  staged.rewrite_csv(stem .. "counters.csv", function(row)
    local kept = row.metric == "page_faults"
    row.pass, row.proven, row.note = kept and 0 or "", kept, kept and "" or "it is not staged"
  end)
  staged.rewrite_csv(stem .. "samples.csv", function(row)
    local reading = read(points[row.point + 1], tonumber(row.repetition))
    local gate = reading.busy and 2 * CHAIN or CHAIN
    row.iterations, row.overhead_ticks = ITERATIONS, OVERHEAD
    row.ticks = OVERHEAD + math.floor(reading.cycles * ITERATIONS + 0.5)
    row.calibration_before, row.calibration_after, row.gate_before, row.gate_after = CHAIN, CHAIN, gate, gate
    row.page_faults, row.overhead_page_faults = math.floor((reading.page_faults or 0) * ITERATIONS + 0.5), 0
  end)
end

local function reader_of(stem, read, controls)
  return stem:find("/") and read or function(point)
    return { cycles = (controls or {})[point.kernel] or CONTROLS[point.kernel] or 10 }
  end
end

--- Measures a script, as NAME.lua, into the folder NAME.
function staged.measure(name, script, repetitions)
  local file = expect.write(name .. ".lua", script)
  expect.exit(harness.cyclebook("run", file, "-o", name, "--patience", "0", "--repetitions", repetitions or 3), 0)
  return name
end

--- Stages a copy of the run `from` in the folder `name`. `read(point, repetition)` gives each sample's { cycles,
--- page_faults, busy }. `info` replaces values of run.csv, and `controls` gives the cycles of control kernels by name.
function staged.copy(from, name, read, info, controls)
  expect.exit(expect.shell(("cp -r %s %s"):format(from, harness.quote(name))), 0)
  staged.rewrite_csv(name .. "/run.csv", function(row)
    row.value = (info or {})[row.key] or RUN_INFO[row.key] or row.value
  end)
  for _, entry in ipairs(expect.csv(name .. "/manifest.csv")) do
    local stem = entry.file:match("(.*)samples%.csv$")
    if stem then
      rewrite_samples(name .. "/" .. stem, reader_of(stem, read, controls))
    end
  end
  return name
end

-- The next three functions follow runner/store/csv_checksum.h.
local function hash_bytes(bytes)
  local hash = 0xcbf29ce484222325
  for i = 1, #bytes do
    hash = (hash ~ bytes:byte(i)) * 0x100000001b3
  end
  return hash
end

local function mix(hash)
  hash = hash + 0x9e3779b97f4a7c15
  hash = (hash ~ hash >> 30) * 0xbf58476d1ce4e5b9
  hash = (hash ~ hash >> 27) * 0x94d049bb133111eb
  return hash ~ hash >> 31
end

local function checksum(name)
  local total = 0
  for _, row in ipairs(expect.csv(name)) do
    local sum = 0
    for column, cell in pairs(row) do
      cell = cell:gsub("^'([=+@\t\r'-])", "%1")
      local number = cell:find("^[-.%d]%S*$") and tonumber(cell)
      local bytes = number and string.pack("d", number) or cell .. "\0"
      sum = sum + (cell == "" and 0 or mix(hash_bytes(column .. "\0" .. bytes)))
    end
    total = total + mix(sum)
  end
  return ("c%016x"):format(total)
end

--- Updates a run's manifest, so that its CSV files count as the run wrote them.
function staged.seal(name)
  staged.rewrite_csv(name .. "/manifest.csv", function(row)
    row.checksum = row.file:find("%.csv$") and checksum(name .. "/" .. row.file) or row.checksum
  end)
end

--- Stages the samples that the run `name` took itself, in place, so that --reuse takes them for a quiet run of this
--- machine. `read`, `info` and `controls` are as for staged.copy.
function staged.for_reuse(name, read, info, controls)
  local reused = {}
  for _, row in ipairs(expect.rows(expect.csv(name .. "/provenance.csv"), { key = "earlier_run" })) do
    reused[("%s/%s."):format(row.experiment, row.measurement)] = true
  end
  local MACHINE = { seed = true, uarch = true, cpu_id = true }
  staged.rewrite_csv(name .. "/run.csv", function(row)
    row.value = (info or {})[row.key] or not MACHINE[row.key] and RUN_INFO[row.key] or row.value
  end)
  for _, entry in ipairs(expect.csv(name .. "/manifest.csv")) do
    local stem = entry.file:match("(.*)samples%.csv$")
    if stem and not reused[stem] and not stem:find("^earlier%-%d") then
      rewrite_samples(name .. "/" .. stem, reader_of(stem, read, controls))
    end
  end
  staged.seal(name)
end

return staged
