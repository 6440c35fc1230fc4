"""Check that Python's safetensors opens the files of the run in the folder given."""

import json
import sys
from pathlib import Path

from safetensors.numpy import load_file

folder = Path(sys.argv[1])
run = json.loads((folder / "run.json").read_text())
weights = load_file(folder / "model.safetensors")
assert weights["classifier.weight"].shape[1] == len(run["class_names"])
assert abs(weights["semantic.beta"].sum() - 1) < 1e-5
embedding = load_file(folder / "embedding.safetensors")
assert len(json.loads(embedding["ids.product"].tobytes())) == len(embedding["vectors.product"])
print(f"safetensors opens {len(weights) + len(embedding)} tensors")
