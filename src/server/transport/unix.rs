//! A Unix socket's file, which outlives its listener unless it is removed.

use std::{
    fs::{self, Metadata},
    io::{self, ErrorKind},
    os::unix::fs::{FileTypeExt, MetadataExt},
    path::{Path, PathBuf},
};

use tokio::net::{UnixListener, UnixStream};

/// Dropping this removes the file.
pub(crate) struct SocketFile {
    pub listener: UnixListener,
    pub path: PathBuf,
    made: Metadata,
}

impl SocketFile {
    /// Listens at `path`, in place of any socket there that nobody listens on.
    pub async fn bind(path: &Path) -> io::Result<Self> {
        if path.as_os_str().is_empty() {
            return Err(io::Error::other("a path must follow \"unix:\""));
        }
        if let Ok(found) = fs::symlink_metadata(path) {
            if !found.file_type().is_socket() {
                return Err(io::Error::other("the file exists, and is not a socket"));
            }
            match UnixStream::connect(path).await {
                Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
                    fs::remove_file(path)?;
                }
                Err(error) if error.kind() == ErrorKind::PermissionDenied => return Err(error),
                // Binding then says that the address is in use.
                _ => {}
            }
        }
        let listener = UnixListener::bind(path)?;
        Ok(Self { listener, path: path.to_owned(), made: fs::symlink_metadata(path)? })
    }
}

impl Drop for SocketFile {
    fn drop(&mut self) {
        // Someone may have removed the file, and started another daemon at its path.
        let is_ours = |now: Metadata| (now.dev(), now.ino()) == (self.made.dev(), self.made.ino());
        if fs::symlink_metadata(&self.path).is_ok_and(is_ours) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
