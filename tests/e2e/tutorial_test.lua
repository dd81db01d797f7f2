-- Follows docs/tutorial.md: runs its blocks of commands in order, and reads the PDF that they make. Nothing is
-- asserted about speed, so the test passes on a noisy machine too.
local expect = require "expect"
local harness = require "harness"

local CLAIM = "Two accumulators are at least 1.5 times as fast as one"
local FIRST_CAPTION, EDITED_CAPTION = "Cycles at each offset", "Cycles per multiplication, by alignment"
local REPORT = "results/latest/report.pdf"

-- Stops at the first command that fails. `cyclebook` is the build under test, and does not wait for a quiet core.
local PRELUDE = [[
set -e
cyclebook() {
  case $1 in
  asm | run) "$CYCLEBOOK" "$@" --patience 0 ;;
  *) "$CYCLEBOOK" "$@" ;;
  esac
}
]]

--- The tutorial's blocks of commands, without the first, which builds the program.
local function steps_after_build()
  local steps = {}
  for commands in harness.read("docs/tutorial.md"):gmatch("\n```sh\n(.-\n)```") do
    steps[#steps + 1] = commands
  end
  expect.contains(table.remove(steps, 1), "make")
  return steps
end

local function expect_figure(text, caption)
  expect.that(text:find("Figure %d+%. " .. caption), "no figure is captioned %q in:\n%s", caption, text)
end

local function expect_verdict(text)
  local verdict = expect.row(expect.csv("results/latest/claims.csv"), { claim = CLAIM }).verdict
  expect.that(verdict == "holds" or verdict == "fails" or verdict == "inconclusive", "the claim is %s", verdict)
  expect.that(text:find(verdict .. "%s+" .. CLAIM), "the claim has no box that says %q in:\n%s", verdict, text)
end

--- The histogram needs counted, probed or modelled ports. On a host with none, the PDF must say why it is not drawn.
local function expect_port_histogram(text)
  local has_bars = false
  for _, row in ipairs(expect.csv("results/latest/factorial/pressure.summary.csv")) do
    local is_port = row.metric:find("^port_") or row.metric:find("^dispatched_") or row.metric:find("^fp_pipe_")
      or row.metric:find("^set_")
    has_bars = has_bars or (is_port and row.value ~= "")
  end
  if has_bars then
    expect_figure(text, "µops on each port")
  else
    local words = text:gsub("%s+", " ")
    expect.contains(words, "“µops on each port”", "counted ports", "modelled ports")
    expect.lacks(words, 'do not include "ports"')
    harness.skip_case("the port histogram's bars: this CPU's ports were not counted, probed or modelled")
  end
end

harness.test("the tutorial's commands make a PDF with a sweep, a claim and a port histogram, and redraw it", function()
  expect.x86()
  expect.tool("pdftotext")
  local measured, redrawn -- the PDF's text as the first `run` wrote it, and as `report` did
  for _, commands in ipairs(steps_after_build()) do
    local result = expect.shell(PRELUDE .. commands)
    expect.that(result.status == 0, "exit status %d from:\n%s%s", result.status, commands, result.err)
    if not measured and expect.exists(REPORT) then
      measured = expect.pdf_text(REPORT)
      expect_figure(measured, FIRST_CAPTION)
      expect_verdict(measured)
      expect_port_histogram(measured)
    elseif commands:find("cyclebook report") then
      redrawn = expect.pdf_text(REPORT)
    end
  end
  expect.that(measured, "the tutorial made no %s", REPORT)
  expect_figure(redrawn, EDITED_CAPTION)
  expect.contains(redrawn, "offset (bytes)", "The sweep in numbers")
  expect_figure(expect.pdf_text(REPORT), EDITED_CAPTION)
end)
