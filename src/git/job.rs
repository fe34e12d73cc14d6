//! Runs a git that writes, so that it can finish whatever becomes of us.
//!
//! Closing a terminal sends SIGHUP to its foreground process group. A hook that dies of it never
//! puts back the unstaged work that it set aside. So git gets a process group of its own, and we do
//! for it what a shell would: pass Ctrl-C on, and lend it the terminal when it wants to ask.

use std::io::{self, Read, Seek};
use std::process::{Command, Output};

pub use system::interrupt;

/// Runs `command` to its end. `sheltered` keeps it out of the way of the terminal's signals.
pub(super) fn run(command: &mut Command, sheltered: bool) -> io::Result<Output> {
    // Not pipes: they would break when we end, and stay open while a hook's daemon lives.
    let mut files = [tempfile::tempfile()?, tempfile::tempfile()?];
    command
        .stdout(files[0].try_clone()?)
        .stderr(files[1].try_clone()?);
    let status = system::status(command, sheltered)?;
    let [stdout, stderr] = files.each_mut().map(|file| {
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    });
    Ok(Output {
        status,
        stdout: stdout?,
        stderr: stderr?,
    })
}

#[cfg(not(unix))]
mod system {
    use std::io;
    use std::process::{Command, ExitStatus};

    /// Ctrl-C reaches every process of the console without our help.
    pub fn interrupt() {}

    pub fn status(command: &mut Command, _sheltered: bool) -> io::Result<ExitStatus> {
        command.status()
    }
}

#[cfg(unix)]
mod system {
    use std::fs::File;
    use std::io;
    use std::os::unix::process::{CommandExt, ExitStatusExt};
    use std::process::{Command, ExitStatus};
    use std::sync::atomic::{AtomicI32, Ordering};
    use std::time::Duration;

    use nix::errno::Errno;
    use nix::sys::signal::{SigSet, Signal, killpg};
    use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
    use nix::unistd::{Pid, getpgrp, tcsetpgrp};

    /// The process group of the git that is running, or 0. Global because signals are.
    static RUNNING: AtomicI32 = AtomicI32::new(0);

    /// Time for a program that was refused the terminal to come to a stop.
    const SETTLE: Duration = Duration::from_millis(100);

    /// Passes Ctrl-C on to a git that the terminal's own signal does not reach.
    pub fn interrupt() {
        if let group @ 1.. = RUNNING.load(Ordering::SeqCst) {
            // It may have just ended.
            let _ = killpg(Pid::from_raw(group), Signal::SIGINT);
        }
    }

    pub fn status(command: &mut Command, sheltered: bool) -> io::Result<ExitStatus> {
        let terminal = File::open("/dev/tty").ok();
        // Without a terminal a group costs nothing, and saves git's locks from a caller's timeout.
        if !sheltered && terminal.is_some() {
            return command.status();
        }
        let group = Pid::from_raw(command.process_group(0).spawn()?.id().cast_signed());
        RUNNING.store(group.as_raw(), Ordering::SeqCst);
        let status = wait(group, terminal.as_ref());
        RUNNING.store(0, Ordering::SeqCst);
        status
    }

    fn wait(group: Pid, terminal: Option<&File>) -> io::Result<ExitStatus> {
        let mut loan = None;
        loop {
            // Once git has the terminal, one of its children may stop without our being told.
            let flags = match loan {
                Some(_) => WaitPidFlag::WNOHANG,
                None => WaitPidFlag::WUNTRACED,
            };
            match waitpid(group, Some(flags)) {
                Ok(WaitStatus::Exited(_, code)) => return Ok(ExitStatus::from_raw(code << 8)),
                Ok(WaitStatus::Signaled(_, by, _)) => return Ok(ExitStatus::from_raw(by as i32)),
                Ok(_) => {
                    std::thread::sleep(SETTLE);
                    loan = loan.or_else(|| Loan::to(group, terminal?));
                    let _ = killpg(group, Signal::SIGCONT);
                }
                Err(Errno::EINTR) => {}
                Err(cause) => return Err(cause.into()),
            }
        }
    }

    /// The terminal, while another process group is in its foreground.
    struct Loan<'t>(&'t File);

    impl<'t> Loan<'t> {
        fn to(group: Pid, terminal: &'t File) -> Option<Self> {
            tcsetpgrp(terminal, group).ok().map(|()| Self(terminal))
        }
    }

    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            // Asking from the background would stop us. A failure means that the terminal has gone.
            let stop = SigSet::from(Signal::SIGTTOU);
            let _ = stop.thread_block();
            let _ = tcsetpgrp(self.0, getpgrp());
            let _ = stop.thread_unblock();
        }
    }
}
