-- Lists that are filled only when a script looks inside them. `mean(m:all { ... })` then copies no points, which
-- matters when a metric does that at every point and in every resample.
local deferred = {}

--- What stands behind a list that is still empty.
---@class ListSource
---@field count integer
---@field fill fun(list: table)
---@field average fun(word: "mean"|"median", metric: string): number? nil if the items must be read one by one

---@type table<table, ListSource>
deferred.sources = setmetatable({}, { __mode = "k" })

--- The names that the script has stored in points, or by `rawset` in any table. Such a field may hide a metric.
---@type table<string, true>
deferred.stored_names = {}

--- Makes a deferred list an ordinary one. Any other value is left alone. Returns its argument.
function deferred.fill(list)
  local source = deferred.sources[list]
  if source then
    deferred.sources[list] = nil
    source.fill(setmetatable(list, nil))
  end
  return list
end

local UNFILLED = {
  __len = function(list)
    return deferred.sources[list].count
  end,
  __index = function(list, key)
    return deferred.fill(list)[key]
  end,
  __newindex = function(list, key, value)
    deferred.fill(list)[key] = value
  end,
}

---@param source ListSource
---@return table list
function deferred.list(source)
  local list = setmetatable({}, UNFILLED)
  deferred.sources[list] = source
  return list
end

--- `rawset`, for a table that may be a deferred list or a point.
function deferred.rawset(t, key, value)
  if type(key) == "string" then
    deferred.stored_names[key] = true
  end
  return rawset(deferred.fill(t), key, value)
end

return deferred
