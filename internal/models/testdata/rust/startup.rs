// Collections, text and formatting at start-up. Capacities show how each buffer grew.
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::fmt::{self, Write};
use std::rc::Rc;
use std::sync::{Arc, LazyLock, Mutex, Once, OnceLock, RwLock};

static LOG: Mutex<Vec<String>> = Mutex::new(Vec::new());
static SQUARES: OnceLock<Vec<u64>> = OnceLock::new();
static NAMES: LazyLock<BTreeMap<u32, String>> = LazyLock::new(|| (0..20).map(|i| (i * 7 % 20, format!("item {i:03}"))).collect());
static SHARED: RwLock<Vec<Arc<str>>> = RwLock::new(Vec::new());
static QUEUE: Mutex<VecDeque<Box<dyn Fn(u32) -> u32 + Send>>> = Mutex::new(VecDeque::new());
static ONCE: Once = Once::new();

fn note(text: String) {
    LOG.lock().unwrap().push(text);
}

struct Point(i32, i32);

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("at ")?;
        f.write_char('(')?;
        write!(f, "{}, {:+})", self.0, self.1)
    }
}

fn formatting() {
    for n in [0i64, 7, -42, 255, i64::MIN] {
        note(format!("{n}"));
        note(format!("{n:6}|{n:<6}|{n:*^7}|{n:+06}|{:#x}|{:#010X}|{:b}|{:#o}", n as i16, n as u32, n as u8, n as usize));
        note(format!("a literal that is long enough to count {0:1$} {0}", n as i8, 5));
        note(n.to_string());
    }
    let (word, c) = ("größe", 'é');
    note(format!("{word:>8}|{word:.3}|{word:-^9.*}|{c}|{c:3}|{}", 4, true));
    note(format!("{}", Point(3, 4)));
    note(Point(-1, 0).to_string());
    let mut text = String::new();
    writeln!(text, "{}={}", word, Point(1, 2)).unwrap();
    note(text);
}

fn text() {
    let line = "the quick, brown fox\njumps over 12 lazy dogs, and the abababa of the aab baa";
    let mut words: Vec<String> = line.split_whitespace().map(|w| w.trim_matches(',').to_uppercase()).collect();
    words.sort();
    words.dedup();
    note(words.join("-").to_lowercase());
    note(words[0].clone() + "x");
    for needle in ["the", ", ", "a", "aba", "abab", "aab", "baa", "zz", " the a"] {
        note(line.replace(needle, "_"));
        note(format!("{} {}", line.find(needle).unwrap_or(99), line.rfind(needle).unwrap_or(99)));
    }
    note(format!("{} {} {}", line.chars().count(), line.lines().count(), line.ends_with("baa")));
    note(format!("{} {}", line.rfind('x').unwrap(), "42".parse::<u32>().unwrap()));
    note(('\0'..'\u{100}').chain('\u{2000}'..'\u{2100}').filter(|c| c.is_whitespace()).map(|c| format!("{:x} ", c as u32)).collect());
    note(line.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect());
    note("ababc".trim_start_matches("ab").to_string());
    let long = "1".to_string() + &"0".repeat(900) + "e-900";
    for number in ["1.5", "-0", ".1e-7", "+12.", "1e-320", "-1e999", "1e-999", &long] {
        note(number.parse::<f64>().unwrap().to_bits().to_string());
    }
    note(String::from_utf8(vec![104, 105]).unwrap().repeat(3));
}

fn collections() {
    SQUARES.get_or_init(|| {
        let mut v: Vec<u64> = (0..5000).map(|i| i * i % 1009).collect();
        v.sort();
        v
    });
    LazyLock::force(&NAMES);
    SHARED.write().unwrap().push(Arc::from("shared"));
    note(Rc::<str>::from("counted").to_string());
    ONCE.call_once(|| {
        let step = (0..9).collect::<BinaryHeap<u32>>().pop().unwrap();
        QUEUE.lock().unwrap().push_back(Box::new(move |x| x + step));
    });
    let (mut bytes, mut zeros) = (Vec::new(), vec![0usize; 3]);
    for i in 0..20 {
        bytes.push(i as u8);
        zeros.push(i);
        note(format!("{} {}", bytes.capacity(), zeros.capacity()));
    }
}

extern "C" fn start() {
    formatting();
    text();
    collections();
}

#[used]
#[link_section = ".init_array"]
static START: extern "C" fn() = start;

fn main() {
    for text in LOG.lock().unwrap().drain(..) {
        println!("{} {text}", text.capacity());
    }
    ONCE.call_once(|| println!("ran twice"));
    println!("{:?} {:?} {:?}", &SQUARES.get().unwrap()[2500..2510], *NAMES, SHARED.read().unwrap());
    println!("{}", QUEUE.lock().unwrap().pop_front().unwrap()(1));
}
