-- Finds the file and line of the user's script that an error belongs to.
local native = require "native"

local blame = {}

---@class Place
---@field file integer an index into blame.files
---@field line integer

--- The script and the modules that it has required, in the order of loading.
---@type { path: string, text: string, lines: string[]? }[]
blame.files = {}

--- The place of the cell whose function is running. An error is reported there when the stack has no line of the
--- user's, as after a tail call.
---@type Place?
blame.current = nil

--- Registers a file and returns the chunk name to load it under. Lua shortens long file names in its messages, so the
--- name is only a number, which blame.explain replaces with the path.
---@return string chunk_name
function blame.add_file(path, text)
  blame.files[#blame.files + 1] = { path = path, text = text }
  return "=#" .. #blame.files
end

--- The innermost line on the call stack that is in one of the user's files.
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

--- Iterates over a file's line numbers and lines, from the line `first` on. The file is split only once, because a
--- script may declare thousands of kernels.
local function lines_of(file, first)
  local source = blame.files[file]
  if not source.lines then
    local lines = {}
    for line in (source.text:gsub("\r\n?", "\n") .. "\n"):gmatch("(.-)\n") do
      lines[#lines + 1] = line
    end
    source.lines = lines
  end
  return ipairs(source.lines), source.lines, math.max(first or 1, 1) - 1
end

local KEY_SEARCH_LINES = 60

--- The place where `key =` is written in the table that starts at `place`, or else `place` itself. Lua keeps no line
--- numbers for a table's fields, so this searches the source text.
---@param place Place
---@return Place
function blame.key(place, key)
  if type(key) == "string" then
    local pattern = "%f[%w_]" .. key:gsub("%W", "%%%0") .. "%s*=[^=]?"
    for number, line in lines_of(place.file, place.line) do
      if number > place.line + KEY_SEARCH_LINES then
        break
      elseif line:find(pattern) then
        return { file = place.file, line = number }
      end
    end
  end
  return place
end

--- Raises an error at a place. The message is a format for the remaining arguments.
---@param place Place
function blame.fail(place, message, ...)
  error(("#%d:%d: " .. message):format(place.file, place.line, ...), 0)
end

--- The source line at a place.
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

local MAX_LISTED_NAMES = 40

--- The end of a message about an unknown word: the name that it is near to, or else all the names, if they are few.
---@param names any[] the valid ones; only strings count
---@param shape string a format that quotes one name
---@return string
function blame.suggest(word, names, shape)
  local nearest, shown = native.nearest(word, names), {}
  if nearest then
    return "; did you mean " .. shape:format(nearest) .. "?"
  end
  for _, name in ipairs(names) do
    shown[#shown + 1] = type(name) == "string" and shape:format(name) or nil
  end
  return #shown > 0 and #shown <= MAX_LISTED_NAMES and "; the choices are " .. table.concat(shown, ", ") or ""
end

--- Lua ends a long string at the first `]]`, even that of `a[p[i]]`, and complains of whatever follows. If that is
--- what happened, this returns a message that says so. Otherwise it returns `problem`, which is Lua's own.
---@return string
function blame.syntax_error(text, problem)
  local file, last_line, message = problem:match("^#(%d+):(%d+): (.*)")
  text = text:gsub("\r\n?", "\n")
  for level, inside, after in text:gmatch("%[(=*)%[(.-)%]%1%]()") do
    local tail = inside:reverse():match("^[^\n]*")
    if file and level == "" and select(2, tail:gsub("%[", "")) > select(2, tail:gsub("%]", "")) then
      local line = select(2, text:sub(1, after - 1):gsub("\n", "")) + 1
      local cause = "#%s:%d: the `]]` on this line ends the long string early; put the text between `[=[` and `]=]` "
        .. "(Lua says: %s)"
      return line <= tonumber(last_line) and cause:format(file, line, message) or problem
    end
  end
  return problem
end

--- The globals that a script is given. A misspelt name is answered with the nearest of them.
---@type string[]
blame.globals = {}

-- Lua's standard globals that the sandbox leaves out.
local WITHHELD = { io = 1, os = 1, debug = 1, package = 1, dofile = 1, loadfile = 1, collectgarbage = 1 }

--- Advice to append to one of Lua's own error messages, or "".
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
    return native.nearest(global, blame.globals) and blame.suggest(global, blame.globals, "`%s`") or ""
  end
  return ""
end

--- Turns any error value into "path:line: message". It is the message handler of every call into a notebook's code.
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
