-- Evaluates a script: gives it the notebook words, and collects its cells. The runner calls only this module.
local blame = require "blame"
local check = require "check"
local claim = require "claim"
local figure = require "figure"
local helpers = require "helpers"
local kernel = require "kernel"
local limits = require "limits"
local measurement = require "measurement"
local native = require "native"
local query = require "query"
local reference = require "reference"
local sandbox = require "sandbox"

local notebook = { explain = blame.explain }

local cells, measured_list = {}, {}
local kernels, measurements = {}, {} -- by the handles that the script holds
local names = { measure = {}, claim = {} }
local unfinished = {} -- words that have their name and still wait for their table
local host
local reading = true

local function add_cell(place, cell)
  if not reading then
    blame.fail(place, "cells cannot be added from inside a kernel's, claim's, figure's or text's function")
  end
  cell.place, cell.file, cell.line = place, place.file, place.line
  cells[#cells + 1] = cell
end

local function unique(place, word, name, key)
  if names[word][key] then
    blame.fail(place, 'duplicate %s "%s"; the first is on line %d', word, name, names[word][key].line)
  end
  names[word][key] = place
end

--- A word that is written `word "name" { ... }`.
local function named_word(word, rule, define)
  return function(name, at_once)
    local place = blame.caller()
    name = check.value(place, ("the name after `%s`"):format(word), rule, name)
    local waiting = { place = place, word = word, name = name }
    unfinished[#unfinished + 1] = waiting
    local function finish(fields)
      waiting.done = true
      return define(place, name, fields)
    end
    return at_once and finish(at_once) or finish
  end
end

local words = { cite = reference.cite }

local PROSE = check.either(check.text, check.callable)
local PROSE_WORDS = { title = check.name, author = check.name, abstract = PROSE, section = check.name, text = PROSE }

for word, rule in pairs(PROSE_WORDS) do
  words[word] = function(content, more)
    local place = blame.caller()
    if more and word == "author" then
      blame.fail(place, "`author` takes one argument; write it once for each author")
    end
    add_cell(place, { kind = word, text = check.value(place, "`" .. word .. "`", rule, content) })
  end
end

words.kernel = named_word("kernel", check.name, function(place, name, fields)
  local handle = { name = name }
  kernels[handle] = kernel.declare(place, name, fields)
  return handle
end)

local planned_points = 0

words.measure = named_word("measure", check.identifier, function(place, name, fields)
  unique(place, "measure", name, name:lower()) -- some file systems ignore case
  local measured, handle = measurement.declare(place, name, fields, kernels), { name = name }
  planned_points = planned_points + measured.size
  if planned_points > limits.points then
    blame.fail(place, "the notebook passes the limit of %d points", limits.points)
  end
  for word, method in pairs(query.methods) do
    handle[word] = function(self, conditions)
      if self ~= handle or (conditions ~= nil and type(conditions) ~= "table") then
        blame.fail(blame.caller(), "write %s:%s { ... }, with a colon and a table", name, word)
      elseif not measured.results then
        blame.fail(blame.caller(), "results exist only inside the functions given to `claim`, `show` and `text`")
      end
      return method(measured.results, conditions)
    end
  end
  measurements[handle] = measured
  measured_list[#measured_list + 1], measured.number = measured, #measured_list + 1
  add_cell(place, { kind = "measure", measured = measured })
  return handle
end)

words.claim = named_word("claim", check.name, function(place, sentence, fields)
  local cell = claim.declare(place, sentence, fields, names.claim)
  unique(place, "claim", cell.id, cell.id)
  add_cell(place, cell)
  return claim.handle(cell)
end)

words.show = setmetatable({}, {
  __index = function(_, kind)
    check.key(blame.caller(), "show", figure.kinds, kind)
    return function(fields)
      local place = blame.caller()
      add_cell(place, figure.declare(place, kind, fields, measurements))
    end
  end,
})

--- The first release lacked these words, so a script may test whether a global of such a name is set yet, as in
--- `author = author or "A. N. Other"`. That script must find it unset.
local function hide_later_words(environment, text)
  for _, name in ipairs { "author", "abstract", "cite" } do
    local function has(pattern) return ("\n" .. text):find((pattern:gsub("@", "%%f[%%w_.]" .. name))) end
    local tests_it = has "if%s+not%s+@%s+then" or has "if%s+@%s+then" or has "@%s*[=~]=%s*nil"
    local sets_it = has "@%s*=[^=]" or has "function%s+@%s*%("
    local uses_word = has '\n@%s*["\'{[]'
    local is_own = has "@%s*=%s*@%s+or%s" or (tests_it and sets_it and not uses_word)
    if is_own and rawget(environment, name) == words[name] then
      environment[name] = nil
    end
  end
end

local function run_file(environment, path, text, ...)
  hide_later_words(environment, text)
  local chunk, problem = load(text, blame.add_file(path, text), "t", environment)
  return (chunk or error(blame.syntax_error(text, problem), 0))(...)
end

local function add_require(environment)
  local loaded = {}
  function environment.require(name)
    if type(name) ~= "string" or not name:find("^[%w_-][%w_./-]*$") or name:find("[./][./]") then
      blame.fail(blame.caller(), "require takes the name of a module beside the script, not %s", check.describe(name))
    end
    local file = name:gsub("%.", "/") .. ".lua"
    if loaded[file] == loaded then
      blame.fail(blame.caller(), 'module "%s" requires itself', name)
    elseif loaded[file] == nil then
      if not reading then
        blame.fail(blame.caller(), "require modules at the top of the script, so that they are kept with the run")
      end
      local path, text = native.read_module(file)
      loaded[file] = loaded
      local result = run_file(environment, path, text, name)
      loaded[file] = result == nil or result
    end
    return loaded[file]
  end
end

--- In a cell's table, a misspelt variable would silently leave out its kernel or its field.
local function refuse_if_listed(_, name)
  local waiting = unfinished[#unfinished]
  if reading and waiting and not waiting.done and type(name) == "string" and name:find("^[%w_]+$") then
    local place = blame.caller()
    if ("," .. blame.text(place) .. ","):find("[{,=]%s*" .. name .. "%s*[,}]") then
      blame.fail(place, '%s "%s": the variable `%s` is not defined', waiting.word, waiting.name, name)
    end
  end
end

---@param info { arch: string, uarch: string, flags: string, quick: boolean }
function notebook.evaluate(path, text, info)
  local environment = sandbox.create(native.print)
  host = { arch = info.arch, flags = {} }
  environment.host, environment.quick = { arch = info.arch, uarch = info.uarch, flags = {} }, info.quick
  for flag in info.flags:gmatch("%S+") do
    host.flags[flag], environment.host.flags[flag] = true, true
  end
  for _, source in ipairs { words, helpers } do
    for name, word in pairs(source) do
      environment[name] = word
    end
  end
  add_require(environment)
  blame.globals = sandbox.keys(environment)
  setmetatable(environment, { __index = refuse_if_listed })
  run_file(environment, path, text)
  reading = false
  for _, waiting in ipairs(unfinished) do
    if not waiting.done then
      blame.fail(waiting.place, '%s "%s" needs a table after its name', waiting.word, waiting.name)
    end
  end
  return { cells = cells, measurements = measured_list }
end

---@param choices integer[] for each axis, which of its values
function notebook.resolve(measurement_number, kernel_number, choices)
  local measured, point = measured_list[measurement_number], {}
  for i, axis in ipairs(measured.axes) do
    point[axis.name] = axis.values[choices[i]]
  end
  return kernel.resolve(measured.kernels[kernel_number], point, host)
end

function notebook.bind(measurement_number, handle, columns)
  measured_list[measurement_number].results = query.bind(measured_list[measurement_number], handle, columns)
end

--- The rows that a figure shows.
function notebook.select(cell_number)
  local cell = cells[cell_number]
  blame.current = cell.place
  return query.select(cell.measured.results, cell.where)
end

--- Gives a claim's handle its result. A number that is missing is nil.
function notebook.set_result(cell_number, verdict, noisy, value, low, high)
  cells[cell_number].result = { verdict = verdict, noisy = noisy, value = value, low = low, high = high }
end

--- Calls one of a cell's functions, on a point if `row` is given, and checks the type of its result.
local function call(cell, key, wanted, row)
  math.randomseed(0)
  local result = cell[key](row and query.point(cell.measured.results, row))
  if wanted == "string" and type(result) == "number" then
    return tostring(check.plain(result))
  elseif type(result) ~= wanted then
    local place = blame.key(cell.place, key)
    blame.fail(place, "the function for `%s` must return a %s, not %s", cell.kind == "abstract" and cell.kind or key,
      wanted, check.describe(result))
  elseif wanted == "string" then
    check.value(cell.place, "the function's result", check.text, result)
  end
  return result
end

local RESULT_TYPES = { text = "string", caption = "string", value = "number", when = "boolean" }

--- Calls the function that a cell has under `key`.
function notebook.call(cell_number, key)
  local cell = cells[cell_number]
  blame.current = cell.place
  if cell.inconclusive then
    claim.note_doubt(cell)
  end
  return call(cell, key, RESULT_TYPES[key])
end

local function figure_value(cell, row, name)
  return name and query.point(cell.measured.results, row)[name] or call(cell, "metric", "number", row)
end

--- What a figure shows for a point: the metric called `name`, or else its function's result, over the baseline's if
--- the figure has one.
function notebook.metric(cell_number, row, name)
  local cell = cells[cell_number]
  blame.current = cell.place
  local value = figure_value(cell, row, name)
  return cell.relative_to and value / figure_value(cell, figure.baseline_row(cell, row), name) or value
end

return notebook
