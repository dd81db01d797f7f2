-- Finds the file and line of the user's script that an error belongs to.
local native = require "native"

local blame = {}

---@class Place
---@field file integer an index into blame.files
---@field line integer

---@type { path: string, text: string }[]
blame.files = {}

--- The cell whose functions are running; an error in a tail call has no frame of its own.
---@type Place?
blame.current = nil

--- Lua shortens long file names in its messages, so chunks are numbered and the path is put in later.
---@return string chunk_name
function blame.add_file(path, text)
  blame.files[#blame.files + 1] = { path = path, text = text }
  return "=#" .. #blame.files
end

--- The innermost line of the user's that is running.
---@return Place
function blame.caller()
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      break
    end
    local file = tonumber(frame.source:match("^=#(%d+)$"))
    if blame.files[file] then
      return { file = file, line = frame.currentline }
    end
  end
  return blame.current or { file = 1, line = 1 }
end

local function lines_of(file)
  local number, next_line = 0, (blame.files[file].text:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n")
  return function()
    local line = next_line()
    number = number + 1
    return line and number, line
  end
end

local REACH = 60

--- A table remembers no lines, so look below its start for where the key is written.
---@param place Place
---@return Place
function blame.key(place, key)
  if type(key) == "string" then
    local pattern = "%f[%w_]" .. key:gsub("%W", "%%%0") .. "%s*=[^=]?"
    for number, line in lines_of(place.file) do
      if number >= place.line and number <= place.line + REACH and line:find(pattern) then
        return { file = place.file, line = number }
      end
    end
  end
  return place
end

---@param place Place
function blame.fail(place, message, ...)
  error(("#%d:%d: " .. message):format(place.file, place.line, ...), 0)
end

--- The message handler for everything that runs a notebook's code.
---@return string
function blame.explain(problem)
  if type(problem) ~= "string" then
    problem = type(problem) == "number" and tostring(problem) or "an error was raised with a " .. type(problem) .. " for its message"
  end
  local file, line, message = problem:match("^#(%d+):(%d+): (.*)")
  file, line = tonumber(file), tonumber(line)
  if not blame.files[file] then
    local place = blame.caller()
    file, line, message = place.file, place.line, problem:gsub("^builtin [%w_]+:%d+: ", "")
  end
  for number, text in lines_of(file) do
    if number == line and message:find("near ") and native.lookalike(text) then
      message = message .. "; the line has " .. native.lookalike(text) .. ", so retype it"
    end
  end
  return ("%s:%d: %s"):format(blame.files[file].path, line, message)
end

return blame
