-- What claims, figures and prose can ask of a measurement once it has results.
local blame = require "blame"
local check = require "check"
local deferred = require "deferred"
local native = require "native"
local sandbox = require "sandbox"
local selection = require "selection"

local query = {}

--- A measurement's points, as queries see them. A "row" is a point's number, from 1.
---@class Results
---@field measured Measured
---@field handle userdata the runner's own measurement
---@field columns table<string, any[]> for `kernel` and for each axis, each row's value
---@field points table[] the tables that the script gets for the rows, each made when first needed
---@field all Selection

--- What queries keep in a selection, so that asking again costs nothing.
---@class Selection
---@field quiet? Selection what `all`, `fastest` and `slowest` use of it
---@field source? ListSource for `all`
---@field fastest? Choice
---@field slowest? Choice
---@field pairings? table<Selection, table<string, Pairing>> for `ratio`, by the selection `to` and the axis

--- The kernel and the axes of a row.
---@param results Results
---@return table
function query.fields(results, row)
  local fields = {}
  for key, column in pairs(results.columns) do
    fields[key] = column[row]
  end
  return fields
end

--- A point as the script sees it. Each metric is fetched from the runner when the script reads it, which is how the
--- runner learns what a claim depends on.
---@param results Results
function query.point(results, row)
  local point = results.points[row]
  if not point then
    local meta = { __index = native.metrics(results.handle, row), __newindex = deferred.rawset }
    point = setmetatable(query.fields(results, row), meta)
    results.points[row] = point
  end
  return point
end

---@param measured Measured
---@param columns table<string, any[]>
---@return Results
function query.bind(measured, handle, columns)
  local all = {}
  for row = 1, #columns.kernel do
    all[row] = row
  end
  return { measured = measured, handle = handle, columns = columns, points = {}, all = all }
end

--- Raises an error for the first key that is unknown, or that names a kernel which the measurement lacks.
---@param results Results
local function check_conditions(results, conditions)
  for _, key in ipairs(sandbox.keys(conditions)) do
    if not results.columns[key] then
      check.key(blame.caller(), ('measurement "%s"'):format(results.measured.name), results.columns, key)
    elseif key == "kernel" and not selection.by_values(results.all, results.columns, { kernel = conditions[key] }) then
      blame.fail(blame.caller(), '"%s" has no kernel %s', results.measured.name, check.describe(conditions[key]))
    end
  end
end

--- The rows that meet all the conditions.
---@param results Results
---@return Selection
function query.select(results, conditions)
  if not conditions then
    return results.all
  elseif deferred.sources[conditions] then
    deferred.fill(conditions)
  end
  local found, has_others = selection.by_values(results.all, results.columns, conditions)
  if not found then
    check_conditions(results, conditions)
    return {}
  end
  return has_others and selection.by_others(found, results.columns, conditions) or found
end

--- A query as the script wrote it, for an error message.
local function describe(results, word, conditions)
  local parts = {}
  for i, key in ipairs(sandbox.keys(conditions or {})) do
    parts[i] = key .. " = " .. check.describe(conditions[key])
  end
  return ("%s:%s { %s }"):format(results.measured.name, word, table.concat(parts, ", "))
end

--- As query.select, but leaves out the noisy points, with a note, if they are at most a tenth of the matches.
---@return Selection
local function select_quiet(results, conditions)
  local rows = query.select(results, conditions)
  if not rows.quiet then
    local quiet = {}
    for _, row in ipairs(rows) do
      quiet[#quiet + 1] = not native.is_noisy(results.handle, row) and row or nil
    end
    rows.quiet = (#quiet == #rows or (#rows - #quiet) * 10 > #rows) and rows or quiet
  end
  if rows.quiet ~= rows then
    native.note("left out " .. #rows - #rows.quiet .. " noisy of " .. #rows .. " points")
  end
  return rows.quiet
end

--- The methods that a script calls on a measurement, as in `m:at { ... }`.
query.methods = {}

function query.methods.at(results, conditions)
  local rows = query.select(results, conditions)
  if #rows ~= 1 then
    blame.fail(blame.caller(), "%s matches %d points, not one", describe(results, "at", conditions), #rows)
  end
  return query.point(results, rows[1])
end

---@param results Results
---@param rows Selection
---@return ListSource
local function list_source(results, rows)
  local source, averages = { count = #rows }, { mean = {}, median = {} }
  function source.fill(list)
    local points = results.points
    for i = 1, #rows do
      list[i] = points[rows[i]] or query.point(results, rows[i])
    end
  end
  function source.average(word, metric)
    if results.columns[metric] or deferred.stored_names[metric] then
      return nil
    elseif averages[word][metric] == nil then
      averages[word][metric] = native.average(results.handle, rows, word, metric) or false
    end
    return averages[word][metric] and averages[word][metric]() or nil
  end
  return source
end

function query.methods.all(results, conditions)
  local rows = select_quiet(results, conditions)
  rows.source = rows.source or list_source(results, rows)
  return deferred.list(rows.source)
end

local RATIO_RULES = { of = check.table, to = check.table, across = check.name, metric = check.name }
-- The runner spreads each section of code evenly over a cache line in every block of this many layouts.
local BLOCK, MIN_BLOCKS = 4, 4
-- Functions that share a section never move apart, so two builds of the same code can differ by this much in time.
local MIN_ERROR = 0.004

--- The values of an axis in groups that are independent of each other: blocks if they are whole blocks of seeds.
local function sampling_units(values)
  local in_blocks, units = #values % BLOCK == 0 and #values >= BLOCK * MIN_BLOCKS, {}
  for i, value in ipairs(values) do
    in_blocks = in_blocks and math.type(value) == "integer" and value % BLOCK == (i - 1) % BLOCK
      and (i % BLOCK == 1 or value == values[i - 1] + 1)
  end
  local size = in_blocks and BLOCK or 1
  for first = 1, #values, size do
    units[#units + 1] = { table.unpack(values, first, first + size - 1) }
  end
  return units
end

--- The one row that meets the conditions and has this value on the axis.
local function row_at(results, conditions, axis, value)
  local all = { [axis] = value }
  for key, condition in pairs(conditions) do
    all[key] = key == axis and value or condition
  end
  local rows = query.select(results, all)
  if #rows ~= 1 then
    blame.fail(blame.caller(), "%s matches %d points, not one", describe(results, "ratio", all), #rows)
  end
  return rows[1]
end

--- For each unit of sampling, its pairs of rows.
---@alias Pairing { [integer]: integer[][], note: string? }

--- Pairs with a noisy point are left out if they are at most a fifth.
---@return Pairing
local function pair_rows(results, spec)
  local values, all, quiet, noisy = nil, {}, {}, 0
  for _, axis in ipairs(results.measured.axes) do
    values = axis.name == spec.across and axis.values or values
  end
  if not (values and spec.of and spec.to) then
    blame.fail(blame.caller(), "`ratio` needs `of`, `to`, and in `across` the name of an axis")
  end
  for i, unit in ipairs(sampling_units(values)) do
    local kept = {}
    all[i] = {}
    for j, value in ipairs(unit) do
      local pair = { row_at(results, spec.of, spec.across, value), row_at(results, spec.to, spec.across, value) }
      local is_noisy = native.is_noisy(results.handle, pair[1]) or native.is_noisy(results.handle, pair[2])
      all[i][j], kept[#kept + 1], noisy = pair, not is_noisy and pair or nil, noisy + (is_noisy and 1 or 0)
    end
    quiet[#quiet + 1] = #kept > 0 and kept or nil
  end
  if noisy == 0 or noisy * 5 > #values then
    return all
  end
  quiet.note = ("left out %d noisy of %d pairs"):format(noisy, #values)
  return quiet
end

--- The rows of one side of a ratio, or nil unless single values on other axes than `across` select them.
---@return Selection?
local function plain_side(results, conditions, across)
  if conditions and rawget(conditions, across) == nil and not getmetatable(conditions) then
    local rows, has_others = selection.by_values(results.all, results.columns, conditions)
    return not has_others and rows or nil
  end
end

---@return Pairing
local function pairing_of(results, spec)
  local of, to = plain_side(results, spec.of, spec.across), plain_side(results, spec.to, spec.across)
  if not (of and to and spec.across) then
    return pair_rows(results, spec)
  end
  of.pairings = of.pairings or {}
  of.pairings[to] = of.pairings[to] or {}
  of.pairings[to][spec.across] = of.pairings[to][spec.across] or pair_rows(results, spec)
  return of.pairings[to][spec.across]
end

function query.methods.ratio(results, fields)
  local spec = check.fields(blame.caller(), "`ratio`", RATIO_RULES, fields or {})
  local metric, logarithms, pairing = spec.metric or "cycles", {}, pairing_of(results, spec)
  if pairing.note then
    native.note(pairing.note)
  end
  for i, unit in ipairs(pairing) do
    local over, under = 0, 0
    for _, pair in ipairs(unit) do
      over, under = over + query.point(results, pair[1])[metric], under + query.point(results, pair[2])[metric]
    end
    logarithms[i] = math.log(over / under)
  end
  return math.exp(native.sample_mean(logarithms, (metric == "cycles" or metric == "ns") and MIN_ERROR or 0))
end

---@class Choice
---@field choose fun(varying: boolean?): integer gives the row
---@field meta table the metatable of what the script gets

--- The metrics come from one point, which is chosen once. A script that reads an axis is asking which point wins,
--- and that can itself be uncertain, so for an axis the point is chosen again in every resample.
---@param results Results
---@param rows Selection
---@return Choice
local function choice_among(results, rows, word)
  local choose = native.chooser(results.handle, rows, word)
  local metrics = native.metrics(results.handle, choose(), #rows > 1)
  local function read(point, name)
    if results.columns[name] then
      return results.columns[name][choose(true)]
    end
    return metrics(point, name)
  end
  return { choose = choose, meta = { __index = read } }
end

for _, word in ipairs { "fastest", "slowest" } do
  query.methods[word] = function(results, conditions)
    local rows = select_quiet(results, conditions)
    if #rows == 0 then
      blame.fail(blame.caller(), "%s matches no point", describe(results, word, conditions))
    end
    rows[word] = rows[word] or choice_among(results, rows, word)
    rows[word].choose() -- tells the runner that the result depends on all the rows
    return setmetatable({}, rows[word].meta)
  end
end

return query
