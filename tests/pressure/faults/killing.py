"""A real SIGKILL, a random moment after a chosen one of an operation's steps on the disk.

A step is an SQL statement that is no query, or an opening, renaming, removal or sync of a file. The kernel's
timer sends the signal, so it also lands inside SQLite's commits, and load on the machine cannot make it late.
"""

import ctypes
import os
import signal
import sqlite3
import sys
import time
from multiprocessing.sharedctypes import RawValue

from tests.pressure.faults.forks import Fork, Killed, libc

DELAY_NANOSECONDS_MAX = 500_000
FILE_EVENTS = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link")


class Trial:
    """The operation in a fork, killed after step `aim` or, with `None`, left alone."""

    def __init__(self, operation, aim=None, delay_nanoseconds=0):
        self._aim, self._delay_nanoseconds = aim, delay_nanoseconds
        self._steps, self._has_ended = RawValue("i"), RawValue("b")
        operation.reset()
        heard, self._tell = os.pipe()
        child = Fork(lambda: self._run(operation))
        os.close(self._tell)
        with os.fdopen(heard) as acknowledgements:
            self.done = acknowledgements.read().splitlines()
        try:
            child.result()
            self.was_killed_inside = False
        except Killed:
            self.was_killed_inside = not self._has_ended.value
        self.steps = self._steps.value

    def _run(self, operation):
        connect, fsync = sqlite3.connect, os.fsync

        def traced(*arguments, **options):
            connection = connect(*arguments, **options)
            connection.set_trace_callback(lambda sql: sql.lstrip().startswith("SELECT") or self._step())
            return connection

        def audit(event, arguments):
            if event in FILE_EVENTS or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
                self._step()

        sqlite3.connect, os.fsync = traced, lambda descriptor: self._step() or fsync(descriptor)
        sys.addaudithook(audit)
        for name in operation.run():
            os.write(self._tell, f"{name}\n".encode())
        self._has_ended.value = True

    def _step(self):
        self._steps.value += 1
        if self._steps.value == self._aim:
            _kill_this_process_in(self._delay_nanoseconds)


class _SignalEvent(ctypes.Structure):
    _fields_ = (("value", ctypes.c_void_p), ("signal", ctypes.c_int), ("rest", ctypes.c_int * 13))


def _kill_this_process_in(nanoseconds):
    timer, event = ctypes.c_void_p(), _SignalEvent(signal=signal.SIGKILL)
    assert libc.timer_create(time.CLOCK_MONOTONIC, ctypes.byref(event), ctypes.byref(timer)) == 0
    assert libc.timer_settime(timer, 0, (ctypes.c_long * 4)(0, 0, 0, 1 + nanoseconds), None) == 0
