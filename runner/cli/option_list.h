// Every command-line option, in the order in which --help lists them. cli/options.c explains the fields.
//
// This file is included twice, with OPTION defined differently: once to make the enum of options
// (OPTION_QUICK, ...) and once to make their table. So it has no include guard.

// Its help, and which commands take it, come from each Command's `output`.
OPTION(OUTPUT, .name = "output", .letter = 'o', .argument = "PATH")
OPTION(QUICK, .name = "quick", .commands = "run check", .recorded = true,
       .help = "fewer repetitions, and `quick` is true in scripts")
OPTION(REPETITIONS, .name = "repetitions", .argument = "N", .commands = "run asm ab instruction", .min = 1,
       .max = 1000, .whole = true, .recorded = true, .help = "how many for each point; overrides the scripts")
OPTION(SEED, .name = "seed", .argument = "N", .commands = "run ab instruction", .max = 0x1p53, .whole = true,
       .recorded = true, .help = "for the order of visits and for random data (default: a new one)")
OPTION(CPU, .name = "cpu", .argument = "N", .commands = "run asm doctor rerun ab instruction", .max = 1e6,
       .whole = true, .recorded = true,
       .help = "measure on this CPU only (default: whichever allowed one is quiet)")
OPTION(JOBS, .name = "jobs", .argument = "N", .commands = "run rerun instruction", .min = 1, .max = 1024,
       .whole = true, .recorded = true, .help = "measure on this many cores at once (default: 1)")
OPTION(PATIENCE, .name = "patience", .argument = "SECONDS", .commands = "run asm doctor rerun ab instruction",
       .max = 1e7, .recorded = true, .help = "the whole wait for a quiet core (default: 30 to 400, by size)")
OPTION(TIMEOUT, .name = "timeout", .argument = "SECONDS", .commands = "run asm rerun ab instruction",
       .min = 0.01, .max = 1e7, .recorded = true, .help = "for one call of a kernel (default: 10)")
OPTION(STRICT, .name = "strict", .commands = "run report rerun ab",
       .help = "exit 1 if a claim fails, differs or is inconclusive, or runs differ")
OPTION(FAIL_ON, .name = "fail-on", .argument = "KINDS", .commands = "report",
       .help = "exit 1 for these changes between runs: slower,faster,missing")
OPTION(THRESHOLD, .name = "threshold", .argument = "PERCENT", .commands = "report ab", .max = 1e6,
       .help = "a change counts if its whole interval is beyond this (ab: 2)")
OPTION(CFLAGS, .name = "cflags", .argument = "FLAGS", .commands = "ab",
       .help = "for compiling the driver and any sources (default: -O2)")
OPTION(LAYOUTS, .name = "layouts", .argument = "N", .commands = "ab", .min = 3, .max = 1000, .whole = true,
       .help = "how many layouts of each build (default: 48)")
OPTION(NO_PORTS, .name = "no-ports", .commands = "instruction", .recorded = true,
       .help = "leave out the ports, which take most of the time")
OPTION(RESUME, .name = "resume", .commands = "run",
       .help = "complete the interrupted run in -o, or in results/latest")
OPTION(ONLY, .name = "only", .argument = "NAMES", .commands = "run", .recorded = true,
       .help = "measure only these notebooks or measurements, separated by commas")
OPTION(REUSE, .name = "reuse", .argument = "RUN", .commands = "run",
       .help = "take over this run's unchanged measurements, and measure the rest")
OPTION(PAPER, .name = "paper", .argument = "SIZE", .commands = "run report rerun ab instruction",
       .choices = "a4 letter", .help = "a4 or letter")
OPTION(SCRIPT, .name = "script", .argument = "FILE", .commands = "report",
       .help = "take prose, figures and claims from this edited script")
OPTION(FIGURES, .name = "figures", .argument = "DIR", .commands = "report",
       .help = "also write each figure there, cropped, as figure-N.pdf")
OPTION(FIGURE_FORMAT, .name = "figure-format", .argument = "TYPE", .commands = "report",
       .choices = "pdf svg png", .help = "pdf (the default), svg or png")
OPTION(BUDGET, .name = "budget", .argument = "FACTOR", .commands = "report rerun export", .min = 0.01,
       .max = 1e6, .help = "multiply the time and memory allowed for reading and drawing runs")
OPTION(YES, .name = "yes", .commands = "rerun", .help = "execute the scripts' code without asking")
OPTION(SYNTAX, .name = "syntax", .argument = "NAME", .commands = "asm instruction",
       .choices = "intel att nasm", .help = "intel (the default), att or nasm")
OPTION(BITS, .name = "bits", .argument = "N", .commands = "asm", .choices = "32 64", .help = "32 or 64")
OPTION(SETUP, .name = "setup", .argument = "CODE", .commands = "asm",
       .help = "instructions to run first, untimed")
OPTION(UNROLL, .name = "unroll", .argument = "N", .commands = "asm", .min = 1, .max = 1 << 20, .whole = true,
       .help = "copies in the loop (default: about 100 instructions' worth)")
OPTION(COUNTERS, .name = "counters", .argument = "LIST", .commands = "asm",
       .help = "separated by commas (default: instructions and ports, unprobed)")
// Every command takes it.
OPTION(HELP, .name = "help", .letter = 'h', .help = "print this")
