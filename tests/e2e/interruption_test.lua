-- Signals, full disks, and other runs: a folder is whole, or says that it is not.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

local RUN = '"$CYCLEBOOK" run nb.lua --patience 0 --repetitions 1'

-- The second measurement creates the file "begun", then waits until the file "go" exists. So no test depends on timing.
local SCRIPT = ([=[
measure "early" { kernels = { kernel "k" { %s } } }
measure "late" { kernels = { kernel "k" { iterations = 1, c = [[
  #include <fcntl.h>
  #include <unistd.h>
  void setup(void) { close(creat("begun", 0600)); while (access("go", F_OK)) usleep(1000); }
  void kernel(uint64_t n) {}]] } } }
]=]):format(expect.IDLE)

local AWAIT = "n=0; while [ ! -e begun ] && [ $((n += 1)) -lt 3000 ]; do sleep 0.02; done"

--- Starts a run and sends it a signal during its second measurement. A shell's background jobs ignore SIGINT, so the
--- run stays in the foreground and the sender goes to the background.
local function interrupted_by(signal, script)
  expect.write("nb.lua", script or SCRIPT)
  return expect.shell(([[
    (%s; kill -%s "$(cat pid)") &
    sh -c 'echo $$ >pid; exec "$@"' sh %s -o run --seed 5 --timeout 100
    exit $?]]):format(AWAIT, signal, RUN))
end

local function resume(...)
  return harness.cyclebook("run", "nb.lua", "-o", "run", "--patience", "0", "--resume", ...)
end

for _, signal in ipairs { "KILL", "INT", "TERM" } do
  test("--resume completes a run after SIG" .. signal .. ", and keeps what was finished", function()
    local result = interrupted_by(signal)
    expect.that(result.status ~= 0, "the interrupted run claimed success")
    expect.contains(result.err, signal == "KILL" and "" or "--resume")
    local early = expect.read("run/nb/early.samples.csv")
    expect.that(not expect.exists("run/nb/late.samples.csv"), "an unfinished measurement has a file")
    expect.exit(harness.cyclebook("report", "run"), 1, "unfinished", "--resume")
    expect.write("go", "")
    expect.exit(resume(), 0)
    expect.equal(expect.read("run/nb/early.samples.csv"), early)
    expect.measured(expect.csv("run/nb/late.points.csv")[1])
    expect.equal(expect.csv("run/nb/late.summary.csv")[1].repetitions .. expect.run_info("run", "seed"), "15")
    expect.lacks(expect.exit(harness.cyclebook("report", "run", "-o", "again.pdf"), 0).err, "edited")
    expect.that(expect.read("again.pdf") == expect.read("run/report.pdf"), "the redrawn report differs")
  end)
end

test("--resume keeps the probe's self-test, and heeds the first controls", function()
  expect.x86()
  local probed = ('measure "%%s" { counters = { "ports" }, kernels = { kernel "k" { %s } } }\n'):format(expect.IDLE)
  interrupted_by("KILL", probed:format("first") .. SCRIPT .. probed:format("last"))
  local function selftest()
    return expect.read("run/probe-samples.csv") .. expect.shell("grep -E '^(units|shares|probe):' run/run.csv").out
  end
  local before = selftest()
  expect.edit("run/run.csv", "ticks_per_second,%d+", "ticks_per_second,100000000") -- as slow as an emulator
  expect.write("go", "")
  expect.contains(expect.exit(resume(), 0).err, "nb/late: 1 noisy")
  expect.that(selftest() == before, "the self-test was replaced")
  expect.equal(#expect.rows(expect.csv("run/nb/last.probe.csv"), { metric = "unit_load" }), 1)
end)

test("--resume refuses a changed script, other options and another CPU", function()
  interrupted_by("KILL")
  expect.write("go", "")
  expect.write("nb.lua", SCRIPT .. "text 'more'")
  expect.exit(resume(), 2, "nb.lua", "changed")
  expect.write("nb.lua", SCRIPT)
  expect.exit(resume(expect.write("other.lua", 'title "t"')), 2, "other.lua")
  expect.exit(resume("--repetitions", "2"), 2, "--repetitions")
  expect.exit(resume("--seed", "6"), 2, "--seed")
  expect.exit(resume("--quick"), 2, "--quick")
  expect.edit("run/run.csv", "\ncpu,[^\n]*", "\ncpu,Another")
  expect.exit(resume(), 2, "another CPU", "Another")
end)

test("a finished run is never overwritten, and resuming it measures nothing", function()
  expect.exit(expect.run(expect.script_of(expect.IDLE)), 0)
  local before = expect.shell("cksum run/*.* run/nb/*").out
  expect.exit(expect.run(expect.script_of(expect.IDLE)), 2, "never overwritten")
  expect.exit(resume(), 0)
  expect.equal(expect.shell("cksum run/*.* run/nb/*").out, before)
  expect.exit(harness.cyclebook("run", "nb.lua", "--resume"), 2, "no run to resume")
end)

test("runs at once share no folder", function()
  expect.write("nb.lua", SCRIPT)
  local result = expect.shell(([[
    %s -o run --timeout 100 & first=$!
    %s
    %s -o run --resume; second=$?
    touch go; wait $first && exit $second]]):format(RUN, AWAIT, RUN))
  expect.exit(result, 2, "another run is writing")
  expect.exit(expect.shell(("%s & first=$!; %s && wait $first"):format(RUN, RUN)), 0)
  expect.equal(expect.shell("ls -d results/2*/report.pdf results/latest/report.pdf | wc -l").out, "3\n")
end)

test("a full disk is an error, never a short file", function()
  expect.write("nb.lua", expect.script_of(expect.IDLE))
  -- In blocks of 512 bytes: the smaller limits stop the tools, the largest a file of the run.
  expect.each({ 1, 12, 60 }, function(blocks)
    local limited = ("rm -rf run; (ulimit -f %d; %s -o run) 2>&1"):format(blocks, RUN)
    local result = expect.exit(expect.shell(limited), 1)
    expect.that(result.out:find("too large") or result.out:find("size limit"), "it said: %s", result.out)
    expect.that(not expect.exists("run/report.pdf"), "there is a report")
    expect.equal(expect.shell("find run -type f ! -name '*.csv' ! -name '*.lua'").out, "", "stray files")
  end)
  expect.exit(resume(), 0)
  local whole = expect.read("run/report.pdf")
  expect.exit(expect.shell 'ulimit -f 8; "$CYCLEBOOK" report run', 1, "report.pdf")
  expect.that(expect.read("run/report.pdf") == whole, "the earlier report was damaged")
  expect.exit(harness.cyclebook("report", "run", "-o", "/dev/full"), 1, "No space left")
  expect.exit(expect.shell '"$CYCLEBOOK" check nb.lua >/dev/full', 1, "No space left")
end)

test("a folder that cannot be written is an error before anything is measured", function()
  expect.write("nb.lua", expect.script_of(expect.IDLE))
  expect.write("file", "")
  for _, folder in ipairs { "file", "file/run" } do
    expect.lacks(expect.exit(expect.shell(RUN .. " -o " .. folder), 1, "file").err, "measuring")
  end
  expect.exit(expect.shell("TMPDIR=$PWD/file " .. RUN .. " -o run"), 1, "file")
  if harness.line("id -u") ~= "0" then
    expect.exit(expect.shell("mkdir -m 500 locked && " .. RUN .. " -o locked"), 1, "Permission denied")
  end
end)
