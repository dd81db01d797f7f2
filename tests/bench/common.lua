-- What the benchmark's parts share: running notebooks, and comparing figures with their targets.
local harness = require "harness"
local loops = require "loops"

local common = { RUNS = 10, missed = {} }

--- Records the target `what` as missed unless `met` is true. A figure that could not be measured counts as a miss.
function common.check_target(met, what)
  common.missed[#common.missed + 1] = not met and what or nil
  return met
end

--- Prints a figure, and checks it against its target if it has one.
function common.report(what, figure, target, met)
  local verdict = target and ("target: %s%s"):format(target, common.check_target(met, what) and "" or ", MISSED")
  print(("%-58s %-26s %s"):format(what, figure, verdict or ""))
  io.stdout:flush()
end

--- A number in a format, or "none" for nil.
function common.show(format, number)
  return number and format:format(number) or "none"
end

function common.median(values)
  table.sort(values)
  return #values > 0 and (values[(#values + 1) // 2] + values[#values // 2 + 1]) / 2 or nil
end

--- The highest over the lowest, less one, in percent. Nil for fewer than two values.
function common.spread(values)
  return #values > 1 and 100 * (math.max(table.unpack(values)) / math.min(table.unpack(values)) - 1) or nil
end

--- Runs a command in the temporary folder. Returns its seconds, its peak megabytes and its result.
function common.timed(command)
  local result = harness.shell(("cd %s && env time -o time.txt -f '%%e %%M' %s"):format(harness.dir, command))
  assert(result.status == 0, result.err)
  local seconds, kilobytes = harness.read(harness.dir .. "/time.txt"):match("(%S+) (%S+)")
  return tonumber(seconds), tonumber(kilobytes) / 1000, result
end

--- Runs a script whose measurement is `m`, into the folder `run` unless another is named. Returns { wall (seconds),
--- megabytes, info (run.csv by key), points (from 1), claims }.
function common.run(script, options, folder)
  folder = folder or "run"
  local path = harness.dir .. "/" .. folder
  harness.write(harness.dir .. "/b.lua", script)
  harness.shell("rm -rf " .. path)
  local result = { info = {}, points = {} }
  result.wall, result.megabytes = common.timed(("%s run b.lua -o %s %s"):format(harness.program, folder, options or ""))
  for _, row in ipairs(harness.csv(path .. "/run.csv")) do
    result.info[row.key] = tonumber(row.value) or row.value
  end
  for _, row in ipairs(harness.csv(path .. "/b/m.summary.csv")) do
    if row.metric == "cycles" and not result.points[row.point + 1] then
      result.points[row.point + 1] = {
        cycles = tonumber(row.value), low = tonumber(row.low), high = tonumber(row.high), status = row.status,
        repetitions = tonumber(row.repetitions),
      }
    end
  end
  result.claims = harness.csv(path .. "/claims.csv")
  return result
end

--- The share of a run's sampling in which it had a quiet core.
function common.quiet_percent(info)
  return 100 * info.measuring_seconds / (info.measuring_seconds + info.waiting_seconds)
end

--- The Lua source of a kernel for an entry of loops.lua.
function common.kernel_of(loop, name)
  return ("kernel %q { loop = %q, setup = %q, per = %d, data = { cell = { size = 64 } } }")
    :format(name or loop.name, "1: " .. loop.body .. "\n dec rdi\n jnz 1b", loop.setup or "", loop.per or 1)
end

--- The Lua source of a measurement `m` of these kernels.
function common.measuring(kernels, sweep, counters)
  return ("local m = measure 'm' { kernels = { %s }, sweep = { %s }, counters = { %s } }\n")
    :format(table.concat(kernels, ",\n"), sweep or "", counters or "")
end

--- The entry of loops.lua with this name.
function common.named(name)
  for _, loop in ipairs(loops) do
    if loop.name == name then
      return loop
    end
  end
end

return common
