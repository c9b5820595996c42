"""A driver that solves properly, through SciPy, and then misbehaves as it is told to."""

import ctypes
import json
import os
import signal
import subprocess
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from graphbench.driver import Answer, Backend, Parameter
from graphbench_drivers.scipy import SciPy


def _one_more(answer):
    if answer.number is not None:
        return Answer(triangles=answer.number + 1)
    return Answer(values=answer.values + (np.arange(len(answer.values)) == 1))


LIES = {
    "one_more": _one_more,
    "all_reached": lambda answer: Answer(
        values=np.where(np.isinf(answer.values), 1, answer.values)
    ),
    "nan": lambda answer: Answer(values=np.append(answer.values[:-1], np.nan)),
    "short": lambda answer: Answer(values=answer.values[:-1]),
    "uniform": lambda answer: Answer(values=np.full(len(answer.values), 1 / len(answer.values))),
    "silent": lambda answer: Answer(),
}


class Fake(SciPy):
    parameters = (
        Parameter(
            "lie",
            str,
            "how to spoil the answer",
            choices=(*LIES, "stale", "early", "once"),
            tunable=False,
        ),
        Parameter("fail", str, "how to fail"),
        Parameter("at", int, "the one source to fail at"),
        Parameter("run", int, "the one run to lie in", tunable=False),
        Parameter("log", str, "a file to note each step in"),
        Parameter("pause", float, "seconds to spend in build and in answer", default=0.0),
        Parameter("ms", float, "the least time that a run takes", default=0.0),
    )
    solved = 0

    def probe(self):
        return Backend("1.0")

    def build(self, problem):
        self.note("build")
        if self.params.get("fail") == "build":
            raise RuntimeError("no \x1b[31mgraph[/] today")
        if self.params.get("lie") == "early":
            self.problem = replace(problem, tolerance=1e-3)
        if self.params.get("fail") == "crowded":  # as if there were memory for one graph only
            self.lock = FileLock(Path(self.params["log"]).with_name("room"))
            try:
                self.lock.acquire(blocking=False)
            except Timeout:
                raise MemoryError from None
        time.sleep(self.params["pause"])
        super().build(problem)

    def solve(self, source):
        self.note(f"solve {source}")
        self.solved += 1
        if self.params.get("at", source) == source:
            self.fail(self.params.get("fail"))
        if self.params["ms"]:
            time.sleep(self.params["ms"] / 1e3)
        result = super().solve(source)
        is_stale = self.params.get("lie") == "stale" and self.solved > 1
        return np.zeros_like(result) if is_stale else result

    def answer(self, result):
        self.note("answer")
        time.sleep(self.params["pause"])
        lie = self.params.get("lie")
        lie = "one_more" if lie == "once" and self.solved == self.params["run"] else lie
        return LIES.get(lie, lambda answer: answer)(super().answer(result))

    def fail(self, how):
        if how == "hang":
            children = [subprocess.Popen(["sleep", "300"]) for _ in range(2)]
            self.note("hang", children=[child.pid for child in children])
            ctypes.PyDLL(None).sleep(300)  # holding the interpreter's lock
        elif how == "segfault":
            ctypes.string_at(0)
        elif how == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif how == "allocate":
            np.empty(2**55)
        elif how == "grow":
            self.hoard = []
            while len(self.hoard) < 40:
                self.hoard.append(np.ones(5_000_000))
                time.sleep(0.02)
        elif how == "gate":
            self.note("waiting")
            while not Path(self.params["log"] + ".open").exists():
                time.sleep(0.05)
        elif how == "exit":
            print("giving up", flush=True)
            os._exit(0)
        elif how == "chatter":
            print("noise " * 100_000)

    def note(self, step, **more):
        if "log" in self.params:
            facts = {
                "step": step,
                "pid": os.getpid(),
                "cores": len(os.sched_getaffinity(0)),
                "omp": os.environ["OMP_NUM_THREADS"],
                "waits": os.environ.get("OMP_WAIT_POLICY"),
                "spins": os.environ.get("GOMP_SPINCOUNT"),
                "gpus": os.environ.get("CUDA_VISIBLE_DEVICES"),
                "mapped": str(Path(os.environ["GRAPHBENCH_CACHE"]))
                in Path("/proc/self/maps").read_text(),
            }
            with Path(self.params["log"]).open("a") as file:
                print(json.dumps(facts | more), file=file)
