"""Runs one network as ncnn's own benchmark does: ncnn_network.py MARKS PARAM SIDE THREADS."""

import ctypes
import sys

import ncnn


def main(marks: str, param: str, side: str, threads: str) -> None:
    mark = ctypes.CDLL(marks).sbcformer_mark
    blobs, workspace = ncnn.UnlockedPoolAllocator(), ncnn.PoolAllocator()
    for pool in blobs, workspace:
        pool.set_size_compare_ratio(0.0)
    ncnn.set_omp_dynamic(0)
    ncnn.set_omp_num_threads(int(threads))
    with ncnn.Net() as net:
        net.opt.num_threads = int(threads)
        net.opt.blob_allocator, net.opt.workspace_allocator = blobs, workspace
        if net.load_param(param) or net.load_model(ncnn.DataReaderFromEmpty()):
            raise SystemExit(f"ncnn cannot load {param}")
        image = ncnn.Mat(int(side), int(side), 3)
        image.fill(0.01)
        for stage in 0, 1:
            mark(stage)
            with net.create_extractor() as extractor:
                extractor.input("data", image)
                if extractor.extract("output")[0]:
                    raise SystemExit(f"ncnn cannot run {param}")
        mark(2)


if __name__ == "__main__":
    main(*sys.argv[1:])
