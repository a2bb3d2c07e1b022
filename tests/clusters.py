"""A Dask cluster that listens on this computer alone. As a program, it prints its address and serves until killed."""

import time

from distributed import LocalCluster


def local_cluster(workers, processes=False):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


if __name__ == "__main__":
    with local_cluster(1) as cluster:
        print(cluster.scheduler_address, flush=True)
        time.sleep(600)
