//! The lines that a patch adds, from a unified diff or from the `apply_patch` format.

/// What is added to one file.
#[derive(Debug, Default)]
pub struct Addition {
    pub path: String,
    /// Whether the patch makes the file.
    pub is_new: bool,
    /// The added lines, joined.
    pub text: String,
    /// The line of the file that each of them becomes.
    numbers: Vec<usize>,
}

impl Addition {
    /// A whole new file.
    pub fn whole(path: String, text: String) -> Self {
        Self { path, is_new: true, text, numbers: Vec::new() }
    }

    /// The line of the file for a line of `text`, both counted from 1.
    pub fn line_number(&self, line: usize) -> usize {
        line.checked_sub(1).and_then(|index| self.numbers.get(index)).copied().unwrap_or(line)
    }
}

/// The files that `patch` adds to, in order.
pub fn additions(patch: &str) -> Vec<Addition> {
    let mut files: Vec<Addition> = Vec::new();
    let (mut number, mut previous) = (1, "");
    for line in patch.lines() {
        // An added line may start with `++ ` too, but it does not follow one that starts with `--- `.
        let unified = line.strip_prefix("+++ ").filter(|_| previous.starts_with("--- "));
        let header = unified
            .or_else(|| ["*** Add File: ", "*** Update File: "].iter().find_map(|start| line.strip_prefix(start)));
        if let Some(name) = header {
            let name = name.split('\t').next().unwrap_or(name).trim_matches('"');
            let path = name.strip_prefix("b/").filter(|_| unified.is_some()).unwrap_or(name).to_owned();
            files.push(Addition { path, is_new: previous == "--- /dev/null", ..Addition::default() });
            number = 1;
        } else if let Some(ranges) = line.strip_prefix("@@ ") {
            let start = ranges.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next()?.parse().ok());
            number = start.unwrap_or(number);
        } else if let (Some(added), Some(file)) = (line.strip_prefix('+'), files.last_mut()) {
            file.text.extend([added, "\n"]);
            file.numbers.push(number);
            number = number.saturating_add(1);
        } else if line.starts_with(' ') {
            number = number.saturating_add(1);
        }
        previous = line;
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn added_lines_keep_their_place_in_the_file() {
        let patch = "--- a/a b.txt\t\n+++ b/a b.txt\t\n@@ -7,2 +9,3 @@ fn x\n kept\n-old\n+new\n+++ plus\n\
                     --- /dev/null\n+++ b/c\n@@ -0,0 +1 @@\n+c\n";
        let [changed, made] = &additions(patch)[..] else { panic!() };
        assert_eq!((&*changed.path, changed.is_new, &*changed.text), ("a b.txt", false, "new\n++ plus\n"));
        assert_eq!([changed.line_number(1), changed.line_number(2)], [10, 11]);
        assert_eq!((&*made.path, made.is_new, &*made.text), ("c", true, "c\n"));
    }
}
