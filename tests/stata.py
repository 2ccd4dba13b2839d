"""A stand-in for Stata in batch mode, which behaves as Stata's manual and its users' logs show.

It prints nothing and exits 0 even on error. Its log is named after the do-file, up to the first space, and begins with
the licence. An error ends each open do-file with its return code. Only the licensed edition runs.
"""

import sys

_PROGRAM = r"""
import glob, os, re, sys, time
assert sys.argv[1:3] == ["-b", "do"]
if os.path.basename(sys.argv[0]) != LICENSED:
    open("stata.log", "w").write("License not applicable to this Stata\n")
    sys.exit(0)
log = open(os.path.basename(sys.argv[3]).split(" ")[0].removesuffix(".do") + ".log", "w")
log.write(f"Serial number: 12345\nLicensed to: a university\n\n. do {sys.argv[3]}\n")
macros, timing = {}, ""

class Stop(Exception):
    pass

def stop(message, code):
    log.write(f"{message}\nr({code});{timing}\n")
    raise Stop(code)

def do(file):
    code = open(file).read()
    try:
        if known := [program for text, program in KNOWN.items() if text in code]:
            exec(known[0], {"re": re})
        else:
            for line in code.split("\n")[:-1]:  # a last line without its line end is not run
                log.write(f"\n. {line}\n")
                run(re.sub(r"\$(\w+)", lambda use: macros.get(use[1], ""), line))
    except Stop as error:
        stop("\nend of do-file", error.args[0])
    log.write("\nend of do-file\n")

def run(line):
    global timing
    name, *words = [quoted or word for quoted, word in re.findall(r'"([^"]*)"|([^\s,]+)', line)] or ["*"]
    if name in ("do", "use") and not os.path.exists(words[0]):
        stop(f"file {words[0]} not found", 601)
    elif name == "do":
        do(words[0])
    elif name == "global":
        macros[words[0]] = words[1]
    elif name == "cd":
        os.chdir(words[0]) if os.path.isdir(words[0]) else stop(f"unable to change to {words[0]}", 170)
    elif name == "copy":
        open(words[1], "w").write(open(words[0]).read())
    elif line == "set rmsg on":
        timing = " t=0.01 " + time.strftime("%X")
    elif name == "regress":
        stop(f"variable {words[-1]} not found", 111)
    elif name in ("ssc", "webuse"):
        stop("host not found", 631)
    elif name == "error":
        stop("something else", words[0])
    elif name not in ("*", "use", "display") and not glob.glob(os.path.expanduser(f"~/ado/plus/*/{name}.ado")):
        stop(f"command {name} is unrecognized", 199)

try:
    do(sys.argv[3])
except Stop:
    pass
log.close()
"""


def install(folder, monkeypatch, *, editions=("stata-mp",), licensed="stata-mp", known=None):
    """Put the editions on PATH and return the licensed one. `known` maps Stata code to Python that stands for it."""
    home = folder / "stata"
    (home / "ado").mkdir(parents=True)
    for edition in editions:
        (home / edition).write_text(f"#!{sys.executable}\nLICENSED, KNOWN = {licensed!r}, {known or {}!r}\n{_PROGRAM}")
        (home / edition).chmod(0o755)
    monkeypatch.setenv("PATH", str(home), prepend=":")
    return home / licensed
