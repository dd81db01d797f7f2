-- Finds the rows of a measurement that meet a query's conditions. A "row" is a point's number, from 1.
--
-- A selection is split by a key when a query first names that key, and the parts are kept. So a query takes one step
-- for each of its conditions, and equal queries give the same selection, in which their results can be kept.
local check = require "check"
local sandbox = require "sandbox"

local selection = {}

---@class Selection
---@field [integer] integer its rows, ascending
---@field splits? table<string, Split> by key

--- A selection's rows, divided by their value of one key.
---@class Split
---@field parts table<any, Selection> by value
---@field values any[] in the order of their first rows
---@field unions? { parts: Selection[], whole: Selection }[] those that lists and predicates selected lately

local KEPT_UNIONS = 8

--- A value as it comes back from CSV, which keeps 15 digits of a fraction. Without this, 1/3 would match no point.
local function as_stored(value)
  local is_fraction = math.type(value) == "float" and check.is_finite(value) and value % 1 ~= 0
  return is_fraction and tonumber(("%.15g"):format(value)) or value
end

--- A condition (a value, a list or a predicate) as a predicate.
---@return fun(value: any): any
function selection.predicate(condition)
  if type(condition) == "function" then
    return condition
  end
  local wanted = {}
  for _, value in ipairs(type(condition) == "table" and condition or { condition }) do
    if value == value then -- NaN matches nothing, and cannot be a key
      wanted[as_stored(value)] = true
    end
  end
  return function(value)
    return wanted[as_stored(value)]
  end
end

---@param from Selection
---@param column any[] each row's value of the key
---@return Split
local function split_by(from, key, column)
  from.splits = from.splits or {}
  if not from.splits[key] then
    local parts, values = {}, {}
    for i = 1, #from do
      local value = column[from[i]]
      local part = parts[value]
      if part then
        part[#part + 1] = from[i]
      else
        parts[value], values[#values + 1] = { from[i] }, value
      end
    end
    from.splits[key] = { parts = parts, values = values }
  end
  return from.splits[key]
end

---@param split Split
---@return Selection[]
local function parts_meeting(split, condition)
  local parts, found = split.parts, {}
  if type(condition) == "function" then
    local values = split.values
    for i = 1, #values do
      if condition(values[i]) then
        found[#found + 1] = parts[values[i]]
      end
    end
    return found
  end
  local seen = {}
  for _, value in ipairs(condition) do
    local part = parts[value] or parts[as_stored(value)]
    if part and not seen[part] then
      found[#found + 1], seen[part] = part, true
    end
  end
  return found
end

local function same_items(a, b)
  for i = 1, #a do
    if a[i] ~= b[i] then
      return false
    end
  end
  return #a == #b
end

--- Only a few unions are kept, because a script may ask for another at every point.
---@param split Split
---@param parts Selection[]
---@return Selection
local function union_of(split, parts)
  split.unions = split.unions or {}
  for _, union in ipairs(split.unions) do
    if same_items(union.parts, parts) then
      return union.whole
    end
  end
  local whole = {}
  for _, part in ipairs(parts) do
    table.move(part, 1, #part, #whole + 1, whole)
  end
  table.sort(whole)
  table.insert(split.unions, 1, { parts = parts, whole = whole })
  split.unions[KEPT_UNIONS + 1] = nil
  return whole
end

--- The rows that meet the conditions that are single values.
---@param from Selection
---@param columns table<string, any[]> for each key, each row's value
---@return Selection? found nil if a key is unknown, or if no row meets them
---@return boolean? has_others whether some conditions are lists or predicates
function selection.by_values(from, columns, conditions)
  local has_others = false
  for key, condition in next, conditions do
    if not columns[key] then
      return nil
    end
    local splits = from.splits
    local part = splits and splits[key] and splits[key].parts[condition]
    if part then
      from = part
    elseif type(condition) == "table" or type(condition) == "function" then
      has_others = true
    elseif from[2] or columns[key][from[1]] ~= condition then -- a lone row that matches needs no split
      from = split_by(from, key, columns[key]).parts[as_stored(condition)]
      if not from then
        return nil
      end
    end
  end
  return from, has_others
end

--- The rows that meet the conditions that are lists or predicates. A predicate is called once for each value.
---@param from Selection
---@param columns table<string, any[]>
---@return Selection
function selection.by_others(from, columns, conditions)
  for _, key in ipairs(sandbox.keys(conditions)) do
    local condition = conditions[key]
    if type(condition) == "table" or type(condition) == "function" then
      local split = split_by(from, key, columns[key])
      local parts = parts_meeting(split, condition)
      if #parts < #split.values then
        from = #parts == 1 and parts[1] or union_of(split, parts)
      end
    end
  end
  return from
end

return selection
