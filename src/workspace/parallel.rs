//! Shares work on many specs between the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Starting a thread costs about as much as reading one small spec.
const MIN_PER_THREAD: usize = 4;

/// The results in the order of `items`.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let threads = match items.len() / MIN_PER_THREAD {
        0 | 1 => return items.iter().map(work).collect(),
        most => thread::available_parallelism().map_or(1, |cores| cores.get().min(most)),
    };
    let next = AtomicUsize::new(0);
    let share = || -> Vec<_> {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places
            .map_while(|at| Some((at, work(items.get(at)?))))
            .collect()
    };
    let mut results = thread::scope(|scope| {
        // A thread that cannot start leaves its share to the others.
        let others: Vec<_> = (1..threads)
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, share).ok())
            .collect();
        let mut results = share();
        for other in others {
            results.extend(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_unstable_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_their_order() {
        let items: Vec<u32> = (0..1000).collect();
        assert!(
            super::map(&items, |n| n * 2)
                .into_iter()
                .eq((0..2000).step_by(2))
        );
    }
}
