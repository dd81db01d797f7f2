-- The run folder: what is in it, and what `report` makes of it after people have handled it.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

local SCRIPT = ([[
title "A folder"
local m = measure "m" {
  kernels = { kernel "second" { %s }, kernel "first" { %s, requires = { "warp_drive" } } },
  sweep = { size = { 2^10, -0.5 }, Fast = { true, false }, mode = { "007", "-O2" } },
  counters = { "instructions" },
}
show.bars { m, caption = "The bars" }
claim "It takes time" { value = function() return mean(m:all { kernel = "second" }, "cycles") end, above = 0 }
]]):format(expect.IDLE, expect.IDLE)

local function expect_header_starts(rows, columns)
  expect.equal(table.concat(rows.header, ","):sub(1, #columns), columns, "the header")
end

local function report_of(run)
  local result = harness.cyclebook("report", run, "-o", "r.md")
  return result, result.status == 0 and expect.read("r.md")
end

test("the files, columns and order are the documented ones", function()
  expect.exit(expect.run(SCRIPT, "--repetitions", "3", "--seed", "12"), 0)
  expect.equal(expect.read("run/nb/script.lua"), SCRIPT)
  expect.equal(expect.run_info("run", "format") .. " " .. expect.run_info("run", "seed"), "2 12")
  expect.contains(harness.cyclebook("--version").out, expect.run_info("run", "version"))
  expect.contains(expect.run_info("run", "command"), "nb.lua", "--seed 12")
  for _, key in ipairs { "cpu", "uarch", "estimator" } do
    expect.that(expect.run_info("run", key) ~= "", "run.csv has no %s", key)
  end
  local points, samples, summary =
    expect.csv("run/nb/m.points.csv"), expect.csv("run/nb/m.samples.csv"), expect.csv("run/nb/m.summary.csv")
  expect_header_starts(points, "point,kernel,Fast,mode,size,code_hash,unroll,per,status,note")
  expect_header_starts(samples, "point,repetition,pass,sample,cpu,iterations,ticks")
  expect_header_starts(summary, "point,kernel,Fast,mode,size,metric,value,low,high,repetitions,origin,status,note")
  expect.equal(expect.column(points, "kernel"), ("second "):rep(8) .. ("first"):rep(8, " "))
  expect.equal(expect.column(points, "Fast"), ("true true true true false false false false"):rep(2, " "))
  expect.equal(expect.column(points, "mode"), ("007 007 '-O2 '-O2"):rep(4, " "))
  expect.equal(expect.column(points, "size"), ("1024 -0.5"):rep(8, " "))
  for _, row in ipairs(samples) do
    for column, cell in pairs(row) do
      expect.that(cell:find("^%d*$"), "the sample's %s is %s", column, cell)
    end
  end
  for _, row in ipairs(summary) do
    local absent = row.status == "skipped" or row.status == "unavailable"
    expect.equal(row.status == "skipped", row.kernel == "first", "whether it is skipped")
    expect.equal(row.value == "", absent, "whether the value is empty")
    expect.that(not absent or (row.note ~= "" and row.low .. row.high == ""), "%s has no reason", row.metric)
    local repeated = row.repetitions == (row.origin == "traced" and "" or "3")
    expect.that(absent or (tonumber(row.value) > 0 and repeated), "%s is %s", row.metric, row.value)
    local origins = { cycles = "counted calibrated", ns = "timed", instructions = "counted traced", branches = "traced",
      taken_branches = "traced" }
    expect.contains(origins[row.metric], row.origin)
  end
  for point = 0, 15 do
    expect.equal(#expect.rows(samples, { point = point, repetition = 2 }) > 0, point < 8, "whether it has samples")
    expect.row(summary, { point = point, metric = "ns" })
  end
end)

test("a measurement or a notebook may be named like one of the folder's files", function()
  expect.write("controls-end-x.lua", (expect.script_of(expect.IDLE):gsub('"m"', '"script"')))
  local result = harness.cyclebook("run", "controls-end-x.lua", "-o", "run", "--patience", "0", "--repetitions", "1")
  expect.contains(expect.exit(result, 0).out, "1 point: ")
end)

test("the summary follows from the samples, and the seed gives the order", function()
  local function order(seed)
    expect.shell("rm -rf run")
    expect.exit(expect.run(SCRIPT, "--seed", seed), 0)
    local visits, seen = {}, {}
    for _, row in ipairs(expect.csv("run/nb/m.samples.csv")) do
      visits[#visits + 1], seen[row.point] = not seen[row.point] and row.point or nil, true
    end
    return table.concat(visits, " ")
  end
  local first = order(1)
  expect.equal(order(1), first)
  expect.that(order(2) ~= first, "two seeds gave the order %s", first)
  local min, max, rate = math.huge, 0, tonumber(expect.run_info("run", "ticks_per_second"))
  for _, row in ipairs(expect.rows(expect.csv("run/nb/m.samples.csv"), { point = 0 })) do
    local ns = (row.ticks - row.overhead_ticks) / row.iterations / rate * 1e9
    min, max = math.min(min, ns), math.max(max, ns)
  end
  local ns = tonumber(expect.row(expect.csv("run/nb/m.summary.csv"), { point = 0, metric = "ns" }).value)
  expect.that(ns >= min * 0.9999 and ns <= max * 1.0001, "%g ns is outside its samples, %g to %g", ns, min, max)
end)

test("a redraw is the same byte for byte, anywhere, with no tools, and writes only its output", function()
  expect.exit(expect.run(SCRIPT, "--repetitions", "3"), 0)
  local original = expect.read("run/report.pdf")
  expect.exit(expect.shell [[
    rm nb.lua && mkdir 'é lsewhere' && mv run 'é lsewhere/copy' && cd 'é lsewhere' && rm copy/report.pdf &&
    find . -type f -exec cksum {} + | sort >../before &&
    PATH=/nowhere TZ=Asia/Tokyo LC_ALL=de_DE.UTF-8 "$CYCLEBOOK" report copy/ && mv copy/report.pdf .. &&
    find . -type f -exec cksum {} + | sort | cmp - ../before]], 0)
  expect.that(expect.read("report.pdf") == original, "the redrawn report differs")
  expect.exit(harness.cyclebook("report", "é lsewhere/copy", "-o", "l.pdf", "--paper", "letter", "--figures", "f"), 0)
  expect.contains(expect.read("l.pdf"), "612 792")
  expect.equal(expect.shell("head -qc 4 f/*.pdf").out:sub(1, 4), "%PDF")
end)

--- Saves every CSV file of a run again as a spreadsheet might: all cells quoted, with a BOM and CRLF. `change(cells,
--- row)` may alter each row first; the header is row 0.
local function rewrite_csv_files(run, change)
  for name in expect.shell("find " .. run .. " -name '*.csv'").out:gmatch("[^\n]+") do
    local rows, lines = expect.csv(name), {}
    for i = 0, #rows do
      local cells = {}
      for j, column in ipairs(rows.header) do
        cells[j] = i == 0 and column or rows[i][column]
      end
      cells = change(cells, i) or cells
      for j, cell in ipairs(cells) do
        cells[j] = '"' .. cell:gsub('"', '""') .. '"'
      end
      lines[i + 1] = table.concat(cells, ",")
    end
    expect.write(name, "\u{feff}" .. table.concat(lines, "\r\n"))
  end
end

test("a folder saved again by a spreadsheet gives the same report", function()
  expect.exit(expect.run(SCRIPT, "--repetitions", "3"), 0)
  local _, original = report_of("run")
  expect.each({
    { "quoted, with a BOM and CRLF", function() end },
    { "capital booleans", function(cells)
      for i, cell in ipairs(cells) do
        cells[i] = (cell == "true" or cell == "false") and cell:upper() or cell
      end
    end },
    { "a column added and one moved", function(cells, row)
      table.insert(cells, 1, table.remove(cells))
      table.insert(cells, row == 0 and "remark" or "seen")
    end },
    { "apostrophes dropped", function(cells)
      for i, cell in ipairs(cells) do
        cells[i] = cell:gsub("^'", "")
      end
    end },
  }, function(case)
    expect.shell("rm -rf copy && cp -r run copy")
    rewrite_csv_files("copy", case[2])
    local result, report = report_of("copy")
    expect.lacks(expect.exit(result, 0).err, "edited")
    expect.that(report == original, "the report differs")
  end)
end)

test("a damaged folder is an error that names the file, and an edited one a warning", function()
  expect.exit(expect.run(SCRIPT), 0)
  local function damaged(command, ...)
    expect.exit(expect.shell("rm -rf copy && cp -r run copy && cd copy && " .. command), 0)
    expect.exit(report_of("copy"), ...)
  end
  local files = { "manifest.csv" }
  for _, entry in ipairs(expect.csv("run/manifest.csv")) do
    files[#files + 1] = (tonumber(entry.rows) > 0 and not entry.file:find("^controls%-end")) and entry.file or nil
  end
  expect.each(files, function(file)
    damaged("rm " .. file, 1, file)
    damaged(": >" .. file, 1, file)
    damaged("sed -i '$d' " .. file, 1, file)
    damaged(("truncate -s $(($(wc -c <%s) / 2)) %s"):format(file, file), 1, file)
  end)
  expect.each({
    { "tr , ';' <../run/nb/m.samples.csv >nb/m.samples.csv", 1, "m.samples.csv", "semicolons" },
    { "iconv -t UTF-16 ../run/nb/m.points.csv >nb/m.points.csv", 1, "m.points.csv", "UTF-8" },
    { "sed -i '1s/,ticks,/,time,/' nb/m.samples.csv", 1, "m.samples.csv", "`ticks`" },
    { "sed -i '3s/^[0-9]*/99/' nb/m.samples.csv", 1, "m.samples.csv, row 3", "`point`" },
    { "sed -i -E '3s/^(([0-9]*,){6})[0-9]*/\\11.2E+05/' nb/m.samples.csv", 1, "m.samples.csv, row 3", "1.2E+05" },
    { "sed -i 's/,007,/,7,/' nb/m.points.csv", 1, "m.points.csv", "`mode`" },
    { "sed -i 's/^format,2/format,4/' run.csv", 1, "run.csv", "newer" },
    { "sed -i '3p' nb/m.samples.csv", 1, "m.samples.csv" },
    { "truncate -s 60 nb/script.lua", 1, "script.lua" },
    { "truncate -s 17 nb/script.lua", 1, "script.lua" },
    { "echo 'title \"x\"' >../outside && ln -sf ../../outside nb/script.lua", 1, "outside the run folder" },
    { "sed -i -E '3s/^(([0-9]*,){6})[0-9]*/\\1123456/' nb/m.samples.csv", 0, "nb/m.samples.csv was edited" },
    { "sed -i 's/^cpu,.*/cpu,Another/' run.csv", 0, "run.csv was edited" },
    { "sed -i 's/A folder/A retitled folder/' nb/script.lua", 0, "nb/script.lua was edited" },
  }, function(case)
    damaged(table.unpack(case))
  end)
  expect.contains(expect.read("r.md"), "A retitled folder", "script.lua was edited")
end)
