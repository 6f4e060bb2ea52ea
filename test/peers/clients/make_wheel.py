"""Writes a one-module wheel to standard output."""

import io
import sys
import zipfile

FILES = {
    "greeting.py": 'TEXT = "hello from a wheel"\n',
    "greeting-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n",
    "greeting-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "greeting-1.0.dist-info/RECORD": "",
}

buffer = io.BytesIO()
with zipfile.ZipFile(buffer, "w") as wheel:
    for name, text in FILES.items():
        wheel.writestr(name, text)
sys.stdout.buffer.write(buffer.getvalue())
