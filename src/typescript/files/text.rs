//! Reads a source file, within the limit of size.

use std::fs::{File, Metadata};
use std::io::{self, Read};

const MAX_FILE_MEGABYTES: u64 = 16;

/// The text of a file, without a byte order mark. The error is where it stops being UTF-8, as the
/// text up to there.
pub fn decode(bytes: &[u8]) -> Result<&str, &str> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    str::from_utf8(bytes).map_err(|_| bytes.utf8_chunks().next().map_or("", |it| it.valid()))
}

pub fn open(path: &str) -> io::Result<(File, Metadata)> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    Ok((file, metadata))
}

pub fn content(mut file: File, metadata: &Metadata) -> io::Result<Vec<u8>> {
    if !metadata.is_file() || metadata.len() > MAX_FILE_MEGABYTES << 20 {
        return Err(io::Error::other(format!(
            "the limit is a plain file of {MAX_FILE_MEGABYTES} MB"
        )));
    }
    let mut bytes = vec![0; metadata.len() as usize];
    file.read_exact(&mut bytes).map(|()| bytes)
}
