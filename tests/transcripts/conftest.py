from tests.support.in_process import plantrack as plantrack
