-- The tables of results.sqlite. A `json` column holds a record of records.py or of the engine.

-- What happened --------------------------------------------------------------------------------

-- The folder's course and autograders, the policy as it was last applied, and the like.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE assignments (name TEXT PRIMARY KEY, position REAL NOT NULL DEFAULT 0, json TEXT);
-- The points that a TA gave a question which came without any.
CREATE TABLE points (assignment TEXT, question TEXT, points REAL, PRIMARY KEY (assignment, question));
-- Where an assignment is in an LMS, and whether that takes a late penalty by itself, if it says.
CREATE TABLE addresses (url TEXT PRIMARY KEY, assignment TEXT, deducts_for_lateness INTEGER);

-- `folded` is the folder, and `bare` the name, as facts.py compares them. The last two columns are
-- worked out: whom the name is joined to (else its own key), and whether it has a row in the tables.
CREATE TABLE people (
    key TEXT PRIMARY KEY, name TEXT, lms TEXT, lms_id TEXT, folder TEXT,
    section TEXT NOT NULL DEFAULT '', folded TEXT UNIQUE, bare TEXT,
    on_roster INTEGER NOT NULL DEFAULT 0, student TEXT, listed INTEGER NOT NULL DEFAULT 0);
CREATE INDEX people_by_id ON people (lms, lms_id);
CREATE INDEX people_by_name ON people (bare);
CREATE INDEX people_by_student ON people (student);
CREATE TABLE aliases (alias TEXT, person TEXT, PRIMARY KEY (alias, person)) WITHOUT ROWID;
CREATE INDEX aliases_by_person ON aliases (person);
-- What an LMS last said of a person's part in an assignment. `due` is an ISO instant, or NULL.
CREATE TABLE enrolments (
    person TEXT, assignment TEXT, team TEXT, due TEXT, excused INTEGER,
    PRIMARY KEY (person, assignment));
CREATE INDEX enrolments_in_groups ON enrolments (assignment) WHERE team != '';
-- The latest that any worksheet has said of a person's work. `time` is on the worksheet's clock.
CREATE TABLE statuses (
    person TEXT, assignment TEXT, time TEXT, draft INTEGER, PRIMARY KEY (person, assignment));

CREATE TABLE attempts (id TEXT PRIMARY KEY, student TEXT, json TEXT);
CREATE INDEX attempts_by_student ON attempts (student, id);
-- A file that is no attempt, such as a printout beside its notebook. `student` is empty for a file
-- of the download itself. Only one of an assignment's several notebooks, which is graded with the
-- first, has an `assignment`. A TA should read the `reason` if it is `doubtful`.
CREATE TABLE other_files (
    student TEXT, path TEXT, file TEXT, reason TEXT, place TEXT DEFAULT '',
    assignment TEXT DEFAULT '', doubtful INTEGER DEFAULT 0, PRIMARY KEY (student, path));
-- Files, compressed, by the digest of their bytes.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB);
-- What a hand-in's files proved to be, so that they need not be parsed again.
CREATE TABLE surveys (digest TEXT PRIMARY KEY, course TEXT, json TEXT);

-- `work` is `Attempt.work`. `points` is the automatic sum, or NULL if a fault left a gap in it.
CREATE TABLE results (
    work TEXT PRIMARY KEY, fingerprint TEXT, faulty INTEGER, unconfined INTEGER,
    points REAL, json TEXT);
CREATE INDEX results_by_work ON results (work, fingerprint);
CREATE TABLE cells (work TEXT PRIMARY KEY, data BLOB);
-- What the search for likely copies compares.
CREATE TABLE traits (work TEXT PRIMARY KEY, json TEXT);
-- A row for each question of a result. `automatic` is its score, or the one that a doubt proposes.
-- `content` is equal for answers with the same words and pictures, or the same code; such an answer
-- `stands_alone`, so its mark holds in any notebook. Any other answer is known by its notebook.
CREATE TABLE answers (
    work TEXT, question TEXT, possible REAL, automatic REAL, outcome TEXT, written INTEGER,
    stands_alone INTEGER, content TEXT, mistake TEXT, doubt_cause TEXT,
    doubt_subject TEXT, PRIMARY KEY (work, question)) WITHOUT ROWID;
-- A result's `attention`. `questions` is a JSON list.
CREATE TABLE result_notices (work TEXT, kind TEXT, text TEXT, questions TEXT);
CREATE INDEX result_notices_by_work ON result_notices (work);

-- Only ever added to. A NULL score takes a mark back. `content`, `possible`, `automatic`
-- and `answer` are those of the answer that was marked. `person` is empty unless the mark is for
-- one member of a group. `ticks` is a JSON list, and `time` is in seconds since 1970, or else 0.
-- `look` is equal for marks that say the same. A mark with no `content` is only history.
CREATE TABLE marks (
    id INTEGER PRIMARY KEY, attempt TEXT, question TEXT, person TEXT,
    content TEXT, possible REAL, automatic REAL, answer TEXT,
    score REAL, comment TEXT, ticks TEXT, look TEXT, marker TEXT, time REAL);
CREATE INDEX marks_by_attempt ON marks (attempt, question);
-- `master` is [text, points] as the master last had them, and NULL for an item that a TA added.
-- `state` is `listed`; or, for an item that gave way to a new one in the master,
-- `asked`, and then `same` (as the item `same_as`) or `different`.
CREATE TABLE rubric (
    id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT, question TEXT, text TEXT, points REAL,
    master TEXT, state TEXT NOT NULL DEFAULT 'listed', same_as INTEGER);
CREATE INDEX rubric_by_question ON rubric (assignment, question, state);
CREATE TABLE comments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, assignment TEXT, question TEXT, text TEXT, score REAL,
    met TEXT, slot INTEGER, UNIQUE (assignment, question, text));
CREATE INDEX comments_by_slot ON comments (assignment, question, slot);
-- New words for a comment, in the marks up to `last_mark`.
CREATE TABLE rewordings (assignment TEXT, question TEXT, old TEXT, new TEXT, last_mark INTEGER);
-- A score for every answer with one mistake. Only ever added to; a NULL share takes it back.
CREATE TABLE rulings (
    id INTEGER PRIMARY KEY, assignment TEXT, question TEXT, mistake TEXT,
    share REAL, comment TEXT, marker TEXT, time REAL);
CREATE INDEX rulings_by_mistake ON rulings (assignment, question, mistake);

CREATE TABLE decisions (
    kind TEXT, student TEXT, subject TEXT, value TEXT, made REAL,
    PRIMARY KEY (kind, student, subject));

-- The grades that were exported or pushed, oldest first. `student` is the LMS's id.
CREATE TABLE sent (
    lms TEXT, assignment TEXT, heading TEXT, student TEXT, grade TEXT,
    UNIQUE (lms, assignment, heading, student, grade));
-- When a person was first sent full feedback, in seconds since 1970.
CREATE TABLE feedback_sent (person TEXT, assignment TEXT, time REAL, PRIMARY KEY (person, assignment));

-- The log.
CREATE TABLE changes (json TEXT);

-- What follows from it. grades.py alone writes these, in the transaction of each change. ---------

-- A row for each attempt of each student, group members included. `json` is the `Submission`.
-- A mark on another attempt holds this one up if it was given before `since`.
CREATE TABLE submissions (
    student TEXT, assignment TEXT, attempt TEXT, work TEXT, counts INTEGER, reason TEXT, hold TEXT,
    doubtful INTEGER, late INTEGER, team TEXT, since REAL, json TEXT,
    PRIMARY KEY (student, assignment, attempt));
CREATE INDEX submissions_by_assignment ON submissions (assignment, counts, student, late, work);
CREATE INDEX submissions_by_work ON submissions (work, counts, student, assignment);
CREATE INDEX submissions_to_look_at ON submissions (student)
    WHERE doubtful OR hold != '' OR reason = 'unreadable';

-- The marks on all of a student's attempts, beside each answer that they could be for. A mark
-- `fits` the same answer at the same points. An override also needs the automatic score that it
-- was given over, unless that now agrees with it.
CREATE VIEW possible_marks AS
SELECT s.student, s.attempt, s.assignment, a.question, m.id,
    m.attempt = s.attempt AS on_this_attempt, m.time < s.since AS came_before,
    m.content = a.content AND m.possible = coalesce(p.points, a.possible)
        AND (a.stands_alone OR m.automatic IS a.automatic OR m.score IS a.automatic) AS fits
FROM submissions AS s
CROSS JOIN submissions AS own ON own.student = s.student AND own.assignment = s.assignment
CROSS JOIN marks AS m ON m.attempt = own.attempt
CROSS JOIN answers AS a ON a.work = s.work AND a.question = m.question
LEFT JOIN points AS p ON p.assignment = s.assignment AND p.question = a.question
WHERE m.content IS NOT NULL
    AND (m.person = '' OR m.person IN (SELECT key FROM people WHERE student = s.student));

-- Each answer with the mark that bears on it: the newest that fits, this attempt's first. Failing
-- that, one that was given for something else, which is `stale` and must be looked at again. So is
-- a mark whose rubric item has given way to another. A result with a fault may not know the answer,
-- so it makes no mark stale. A ruling counts where there is no mark and no doubt.
CREATE VIEW answers_with_marks AS
SELECT s.assignment, a.question, s.student, s.attempt, s.counts, a.outcome, a.automatic, a.written,
    a.stands_alone, a.content, a.mistake, a.doubt_cause, a.doubt_subject, m.id AS mark, m.look,
    m.id IS NOT NULL AND (
        NOT EXISTS (SELECT 1 FROM possible_marks AS c WHERE c.student = s.student
            AND c.assignment = s.assignment AND c.attempt = s.attempt AND c.question = a.question
            AND c.id = m.id AND c.fits)
        OR EXISTS (SELECT 1 FROM rubric AS r CROSS JOIN json_each(m.ticks) AS tick
            WHERE r.assignment = s.assignment AND r.question = a.question
            AND r.state IN ('asked', 'different') AND r.id = (
                SELECT coalesce(same_as, id) FROM rubric WHERE id = json_extract(tick.value, '$.item')))
    ) AS stale,
    ruling.id AS ruling
FROM submissions AS s CROSS JOIN answers AS a ON a.work = s.work
LEFT JOIN marks AS m ON m.score IS NOT NULL AND m.id = (
    SELECT c.id FROM possible_marks AS c WHERE c.student = s.student
    AND c.assignment = s.assignment AND c.attempt = s.attempt AND c.question = a.question
    AND (c.fits OR (a.outcome != 'not_graded' AND (c.on_this_attempt OR c.came_before)))
    ORDER BY c.fits DESC, c.fits AND c.on_this_attempt DESC, c.id DESC LIMIT 1)
LEFT JOIN rulings AS ruling ON m.id IS NULL AND a.doubt_cause IS NULL AND ruling.share IS NOT NULL
    AND ruling.id = (SELECT max(id) FROM rulings
        WHERE assignment = s.assignment AND question = a.question AND mistake = a.mistake);

-- `waiting` is true for an answer that has no score until a TA gives one. Answers with one `etag`
-- are equal and have equal marks, so they are marked together.
CREATE VIEW marked_answers AS
SELECT *, stale OR (mark IS NULL AND ruling IS NULL AND outcome = 'needs_review') AS waiting,
    content || coalesce(look, '') || stale
        || iif(stands_alone, '', student || '/' || quote(automatic)) AS etag
FROM answers_with_marks;

-- `marked_answers` for the attempts that count, kept as a table so that queues are quick.
CREATE TABLE scores (
    assignment TEXT, question TEXT, student TEXT, attempt TEXT, counts INTEGER, outcome TEXT,
    automatic REAL, written INTEGER, stands_alone INTEGER, content TEXT, mistake TEXT,
    doubt_cause TEXT, doubt_subject TEXT, mark INTEGER, look TEXT, stale INTEGER, ruling INTEGER,
    waiting INTEGER, etag TEXT,
    PRIMARY KEY (student, assignment, question)) WITHOUT ROWID;
CREATE INDEX scores_by_question ON scores (assignment, question, etag, waiting, content, mark, outcome);
CREATE INDEX scores_in_doubt ON scores (doubt_cause, doubt_subject) WHERE doubt_cause IS NOT NULL;
CREATE INDEX scores_by_mistake ON scores (assignment, question, mistake, automatic, mark, doubt_cause)
    WHERE mistake != '';
CREATE INDEX scores_stale ON scores (assignment) WHERE stale;

-- The notices about names and the policy, which take a look at the whole class.
CREATE TABLE class_notices (kind TEXT, student TEXT, assignment TEXT, text TEXT, other TEXT);

-- Each grade as it last was. `total` is NULL where `status` is `needs_review` or `not_graded`, and both
-- are empty where no attempt counts. `fingerprint` is the sheet's, and `json` is what the log compares.
-- A row with a `cause` is to be worked out again.
CREATE TABLE grades (
    student TEXT, assignment TEXT, total REAL, status TEXT, late INTEGER, fingerprint TEXT,
    json TEXT, cause TEXT, PRIMARY KEY (student, assignment));
CREATE INDEX grades_by_cause ON grades (cause) WHERE cause IS NOT NULL;
CREATE INDEX grades_totals ON grades (student, assignment, total, status, late);
CREATE INDEX grades_by_fingerprint ON grades (fingerprint, student, assignment);
