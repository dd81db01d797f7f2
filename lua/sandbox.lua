-- The part of Lua that a notebook may use: no files, processes, clock or environment, and nothing that
-- differs between two evaluations.
local sandbox = {}

-- The types of key that have a repeatable order, and the order of those types.
local rank = { boolean = 1, number = 2, string = 3 }

local function key_before(a, b)
  if type(a) ~= type(b) then
    return rank[type(a)] < rank[type(b)]
  end
  if type(a) == "boolean" then
    return b and not a
  end
  return a < b
end

local builtin_sort = table.sort

---@param t table
---@return any[] keys booleans, then numbers, then strings, each ascending
function sandbox.keys(t)
  local keys = {}
  for key in next, t do
    if not rank[type(key)] then
      error("a table keyed by a " .. type(key) .. " has no repeatable order; key it by a name, or use a list", 0)
    end
    keys[#keys + 1] = key
  end
  builtin_sort(keys, key_before)
  return keys
end

local function ordered_pairs(t)
  local custom = debug.getmetatable(t)
  if type(t) ~= "table" or (custom and custom.__pairs) then
    return pairs(t)
  end
  local keys, at = sandbox.keys(t), 0
  return function()
    repeat
      at = at + 1
    until keys[at] == nil or rawget(t, keys[at]) ~= nil
    return keys[at], rawget(t, keys[at])
  end, t, nil
end

local function ordered_next(t, previous)
  local best
  for key in next, t do
    if not rank[type(key)] then
      return sandbox.keys(t) -- raises the error
    end
    if (previous == nil or key_before(previous, key)) and (best == nil or key_before(key, best)) then
      best = key
    end
  end
  return best, rawget(t, best)
end

-- Lua's own sort picks its pivots by the clock, so ties would come out in any order.
local function stable_sort(list, before)
  before = before or function(a, b)
    return a < b
  end
  local order, items = {}, table.move(list, 1, #list, 1, {})
  for i = 1, #items do
    order[i] = i
  end
  builtin_sort(order, function(i, j)
    return before(items[i], items[j]) or (i < j and not before(items[j], items[i]))
  end)
  for i = 1, #items do
    list[i] = items[order[i]]
  end
end

--- Replaces a value that Lua would print as an address with the name of its type.
local function without_address(value)
  local meta = debug.getmetatable(value)
  if rank[type(value)] or value == nil or (meta and meta.__tostring) then
    return value
  end
  return type(value)
end

local builtin_format = string.format

local function format_without_addresses(pattern, ...)
  if type(pattern) == "string" and pattern:gsub("%%%%", ""):find("%%[-%d]*p") then
    error("%p would print an address, which differs from run to run", 2)
  end
  local arguments = table.pack(...)
  for i = 1, arguments.n do
    arguments[i] = without_address(arguments[i])
  end
  return builtin_format(pattern, table.unpack(arguments, 1, arguments.n))
end

local function copy(library, changes)
  local result = {}
  for _, source in ipairs { library, changes } do
    for name, value in pairs(source) do
      result[name] = value
    end
  end
  return result
end

local UNCHANGED_GLOBALS = [[assert error getmetatable ipairs pcall rawequal rawget rawlen rawset select tonumber type
  xpcall _VERSION]]

--- Makes the table of globals for a script. Libraries are copied, so a script that alters one affects only itself.
---@param print_line fun(line: string)
---@return table environment
function sandbox.create(print_line)
  -- A call such as s:format() uses the real `string` table and not the script's copy, so the real one is changed too.
  rawset(string, "dump", nil)
  rawset(string, "format", format_without_addresses)
  debug.getmetatable("").__metatable = false
  math.randomseed(0)
  local environment = {
    string = copy(string, {}),
    utf8 = copy(utf8, {}),
    coroutine = copy(coroutine, {}),
    table = copy(table, { sort = stable_sort }),
    math = copy(math, {
      randomseed = function(seed)
        math.randomseed(seed or 0)
      end,
    }),
    pairs = ordered_pairs,
    next = ordered_next,
  }
  for name in UNCHANGED_GLOBALS:gmatch("%S+") do
    environment[name] = _G[name]
  end
  environment._G = environment
  -- A script may add methods to strings, but cannot replace those that the modules in lua/ rely on.
  setmetatable(string, { __index = environment.string })
  function environment.tostring(value)
    return tostring(without_address(value))
  end
  function environment.print(...)
    local words = table.pack(...)
    for i = 1, words.n do
      words[i] = environment.tostring(words[i])
    end
    print_line(table.concat(words, "\t"))
  end
  function environment.load(chunk, name, _, globals)
    return load(chunk, name, "t", globals or environment)
  end
  function environment.setmetatable(t, meta)
    if type(meta) == "table" and (rawget(meta, "__gc") or rawget(meta, "__mode")) then
      error("__gc and __mode depend on when memory is collected, so notebooks cannot use them", 2)
    end
    return setmetatable(t, meta)
  end
  return environment
end

return sandbox
