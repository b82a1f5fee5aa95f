"""Given the path of a scanned PDF, answers with the text of each page, as ocrmypdf reads it by default."""

import json
import os
import sys
from pathlib import Path

import ocrmypdf

if __name__ == "__main__":
    for line in sys.stdin:
        scan = Path(json.loads(line))
        sidecar = scan.with_suffix(".txt")
        ocrmypdf.ocr(scan, scan.with_suffix(".out.pdf"), sidecar=sidecar, jobs=os.cpu_count(), progress_bar=False)
        print(json.dumps(sidecar.read_text().split("\f")), flush=True)
