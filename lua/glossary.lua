-- The terms that a report's glossary can define. Each report lists only the ones that it uses.
local glossary = {}

local function define(term, meaning)
  glossary[#glossary + 1] = { term = term, meaning = meaning }
end

define("ALU", "An execution unit for simple integer work: adds, logic, compares.")
define("back end", "The part of a core that waits for operands and executes µops, in any order that they allow.")
define("cache line", "The block in which memory moves between caches: 64 bytes on the CPUs known here.")
define("dependency chain", "Instructions that each need the result of the one before, so that their latencies add up.")
define("DSB", "Intel's name for the µop cache.")
define("false dependency", "A wait for a result that does not change what the waiting instruction computes.")
define("fence", "An instruction that makes later loads, stores or both wait for earlier ones.")
define("front end", "The part of a core that predicts branches, and fetches and decodes instructions.")
define("fusion", "Handling two neighbours, such as a compare and its branch, as one µop.")
define("huge page", "A page of 2 MiB, for which one TLB entry does the work of 512.")
define("JIT", "A just-in-time compiler, which makes machine code while the program runs.")
define("latency", "The cycles from an instruction's inputs being ready to its result being usable.")
define("LSD", "Intel's loop stream detector, which replays a small loop's µops without fetching them again.")
define("memory renaming", "Passing a stored value to a later load through a register, at next to no latency.")
define("mispredict", "A wrong guess at a branch; the work begun after it is thrown away.")
define("MITE", "Intel's name for the ordinary decoders, which serve code that is not in the µop cache.")
define("offset", "The address of a loop's first byte, modulo 4096.")
define("PLT", "The table of jumps through which a program calls a shared library.")
define("PMU", "The core's event counters. Most virtual machines hide them.")
define("physical register", "One of the many real registers onto which a core renames the few that code can name.")
define("port", "A gateway to a set of execution units. It accepts one µop a cycle.")
define("prefetch", "Loading memory before it is asked for, by guessing from the addresses so far.")
define("reorder buffer", "The queue of instructions in flight, from which they retire in program order.")
define("spill", "Keeping a variable on the stack because the registers have run out.")
define("ssbd", "Speculative store bypass disabled: a load must wait for the addresses of all earlier stores. "
  .. "On recent cores this also turns memory renaming off.")
define("store buffer", "The queue in which stores wait until they can be written to the cache.")
define("store forwarding", "Serving a load from an earlier store that is still in the store buffer.")
define("throughput", "How many independent instructions of a kind can start in a cycle. Tables give its reciprocal.")
define("TLB", "The cache of translations from virtual to physical pages.")
define("µop", "One of the simple operations into which a core splits an instruction.")
define("µop cache", "A cache of decoded instructions, wider and cheaper to run from than the decoders.")

return glossary
