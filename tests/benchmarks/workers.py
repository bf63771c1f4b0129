"""Two Dask workers against one, each with one core: python tests/benchmarks/workers.py"""

import polars as pl
from distributed import LocalCluster
from rig import WORDTREE, WORK, corpus, new_collection, process_seconds

POSTS, FILES, SEED = 1_000_000, 20, 2027


def main():
    folder = WORK / "parts"
    folder.mkdir(parents=True, exist_ok=True)
    for place, part in enumerate(
        pl.read_csv(corpus(POSTS, SEED), infer_schema=False).iter_slices(POSTS // FILES)
    ):
        part.write_csv(folder / f"{place:02}.csv")
    one_core = {"threads_per_worker": 1, "env": {"POLARS_MAX_THREADS": "1"}}
    for workers in (1, 2):
        with LocalCluster(
            n_workers=workers, host="127.0.0.1", dashboard_address="127.0.0.1:0", **one_core
        ) as cluster:
            spread = [folder, "--cluster", cluster.scheduler_address]
            draw = min(
                process_seconds(*WORDTREE, "draw", "water", *spread, "-o", "tree.svg") for _ in range(2)
            )
            add = process_seconds(*WORDTREE, "add", *spread, "--to", new_collection("workers"))
        print(f"{workers} workers: draw {draw:.1f} s, add {add:.1f} s", flush=True)


if __name__ == "__main__":
    main()
