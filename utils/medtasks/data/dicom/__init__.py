"""DICOM files, through pydicom. Only pixels leave this package: no header value, and no path."""
