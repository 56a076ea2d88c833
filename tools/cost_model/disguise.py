"""The files from which a program learns its processor. QEMU looks in their folder first."""

import sys
from pathlib import Path

from cost_model.boards import BOARDS, KIB, Board

HOST_CPUS = Path("/sys/devices/system/cpu")


def cache_files(board: Board, cpu: int) -> dict[str, object]:
    caches = [(1, "Data", board.l1_bytes), (1, "Instruction", board.l1_bytes)]
    caches += [(2, "Unified", board.own_l2_bytes)] * (board.own_l2_bytes > 0)
    caches += [(len(caches), "Unified", board.shared_bytes)]
    # Empty files hide the host's further caches.
    files: dict[str, object] = {
        str(path.relative_to(HOST_CPUS / "cpu0")): "" for path in HOST_CPUS.glob("cpu0/cache/*/*")
    }
    for index, (level, kind, size) in enumerate(caches):
        is_shared = index == len(caches) - 1
        facts = {
            "level": level,
            "type": kind,
            "size": f"{size // KIB}K",
            "coherency_line_size": 64,
            "shared_cpu_map": f"{(1 << board.cores) - 1 if is_shared else 1 << cpu:x}",
            "shared_cpu_list": f"0-{board.cores - 1}" if is_shared else cpu,
        }
        files |= {f"cache/index{index}/{name}": value for name, value in facts.items()}
    return files


def cpu_files(board: Board, cpu: int) -> dict[str, object]:
    files: dict[str, object] = {
        "cpufreq/cpuinfo_max_freq": board.megahertz * 1000,
        "regs/identification/midr_el1": f"{0x410F0000 | board.part << 4:#018x}",
        "topology/core_id": cpu,
        "topology/physical_package_id": 0,
        "topology/thread_siblings": f"{1 << cpu:x}",
    }
    files |= {f"topology/{name}_list": cpu for name in ("thread_siblings", "core_cpus")}
    for name in "core_siblings", "cluster_cpus", "package_cpus":
        files[f"topology/{name}_list"] = f"0-{board.cores - 1}"
    return files | cache_files(board, cpu)


def write_disguise(root: Path, board: Board) -> None:
    files: dict[Path, object] = {
        HOST_CPUS / name: f"0-{board.cores - 1}" for name in ("online", "possible", "present")
    }
    files[Path("/proc/cpuinfo")] = "".join(
        f"processor\t: {cpu}\nFeatures\t: {board.features}\nCPU implementer\t: 0x41\n"
        f"CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: {board.part:#x}\n"
        "CPU revision\t: 0\n\n"
        for cpu in range(board.cores)
    )
    for cpu in range(board.cores):
        files |= {HOST_CPUS / f"cpu{cpu}" / name: v for name, v in cpu_files(board, cpu).items()}
    for name, value in files.items():
        path = root / name.relative_to("/")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")


if __name__ == "__main__":
    for name, each in BOARDS.items():
        write_disguise(Path(sys.argv[1], name), each)
