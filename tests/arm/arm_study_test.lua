-- The study's notebooks that have AArch64 code.
local expect = require "expect"
local harness = require "harness"
local test = harness.test

local function notebook(name)
  return ("%s/experiments/%s.lua"):format(harness.root, name)
end

test("the sums reach their published total on Arm", function()
  local result = expect.run(harness.read(notebook "d_stack"), "--quick")
  expect.exit(result, 0)
  for _, name in ipairs { "sums", "several", "loads" } do
    expect.each(expect.csv("run/nb/" .. name .. ".points.csv"), expect.measured)
  end
end)

test("every loop of the call notebook builds for Arm", function()
  local listings = expect.exit(harness.cyclebook("check", notebook "a_call", "--quick"), 0).out
  expect.contains(listings, "dmb ishst", "stadd x0, [x4]")
  expect.lacks(listings, "no code for aarch64")
end)
