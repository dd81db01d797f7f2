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

---@param place Place
---@return string
function blame.text(place)
  for number, text in lines_of(place.file) do
    if number == place.line then
      return text
    end
  end
  return ""
end

--- The names that a script starts with, for suggestions.
---@type string[]
blame.globals = {}

local WITHHELD = { io = 1, os = 1, debug = 1, package = 1, dofile = 1, loadfile = 1, collectgarbage = 1 }

local function hint(place, message)
  local lookalike = message:find("near ") and native.lookalike(blame.text(place))
  local global = message:match("a nil value %(global '([%w_]+)'%)$")
  if lookalike then
    return "; the line has " .. lookalike .. ", so retype it"
  elseif message:find("near '<\\[12]%d%d>'$") then
    return "; outside strings and comments, Lua allows only ASCII"
  elseif WITHHELD[global] then
    return "; a notebook has no files, processes or clock, so that it says the same every time"
  elseif global and message:find("^attempt to call") then
    return ("; did you mean `%s`?"):format(native.nearest(global, blame.globals))
  end
  return ""
end

--- The message handler for everything that runs a notebook's code.
---@return string
function blame.explain(problem)
  if type(problem) ~= "string" then
    problem = type(problem) == "number" and tostring(problem)
      or ("an error was raised with a %s for its message"):format(type(problem))
  end
  local file, line, message = problem:match("^#(%d+):(%d+): (.*)")
  file, line = tonumber(file), tonumber(line)
  if not blame.files[file] then
    local place = blame.caller()
    file, line, message = place.file, place.line, problem:gsub("^builtin [%w_]+:%d+: ", "")
  end
  return ("%s:%d: %s%s"):format(blame.files[file].path, line, message, hint({ file = file, line = line }, message))
end

return blame
