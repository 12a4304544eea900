BEGIN TRANSACTION;
CREATE TABLE attempts (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        started MOMENT NOT NULL,
        ending TEXT
    );
INSERT INTO "attempts" VALUES(1,'t492',1,1.79965080059780788415e+09,'finished');
INSERT INTO "attempts" VALUES(2,'d35e',1,1.79965080059780788415e+09,'finished');
CREATE TABLE calendars (name TEXT PRIMARY KEY, revision INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "calendars" VALUES('personal',2);
CREATE TABLE effects (
        request TEXT NOT NULL,
        number INTEGER NOT NULL,
        round INTEGER NOT NULL,
        state TEXT NOT NULL,
        effect TEXT NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        receipt TEXT,
        PRIMARY KEY (request, number)
    );
INSERT INTO "effects" VALUES('m34v',1,1,'applied','{"kind":"add_todo","title":"renew passport","priority":"high","due":"2027-03-31","repeat":null,"goal":null,"details":[]}','','{"text":"To-do added: renew passport (high, due Wed 31 Mar)","details":[],"note":"To-do.md","events":[]}');
INSERT INTO "effects" VALUES('s5dx',1,1,'applied','{"kind":"add_event","title":"collect the parcel","start":"2027-01-14T16:30:00","end":null,"zone":null,"repeat":null,"location":"","details":"","remind":true,"calendar":"personal"}','','{"text":"Reminder: Thu 14 Jan 16:30, collect the parcel","details":[],"note":"Assistant/Calendars/personal/collect the parcel (s5dx).md","events":[]}');
INSERT INTO "effects" VALUES('r55a',1,1,'applied','{"kind":"add_event","title":"Bins","start":"2027-01-12T07:30:00","end":null,"zone":null,"repeat":"FREQ=WEEKLY;INTERVAL=2;BYDAY=TU","location":"","details":"","remind":false,"calendar":"personal"}','','{"text":"Event: Bins, every 2 weeks on Tuesday. Next: Tue 12 Jan 07:30, Tue 26 Jan 07:30, Tue 9 Feb 07:30","details":[],"note":"Assistant/Calendars/personal/Bins (r55a).md","events":["r55a-1@vault-assistant"]}');
INSERT INTO "effects" VALUES('j4kp',1,1,'applied','{"kind":"remember","text":"no flights under 800 km"}','','{"text":"Remembered: no flights under 800 km","details":[],"note":"Assistant/Memory.md","events":[]}');
INSERT INTO "effects" VALUES('r4xh',1,1,'applied','{"kind":"put_routine","name":"Todo water the plants","schedule":"every Friday 17:00","request":"todo: water the plants","zone":null,"paused":false,"replace":false}','','{"text":"Routine: Todo water the plants, next Fri 15 Jan 17:00, Fri 22 Jan 17:00, Fri 29 Jan 17:00","details":[],"note":"Assistant/Routines/Todo water the plants.md","events":[]}');
INSERT INTO "effects" VALUES('d35e',1,1,'applied','{"kind":"ask_owner","question":"Tuesday or Friday?","default":""}','','{"text":"Question: Tuesday or Friday?","details":[],"note":null,"events":[]}');
INSERT INTO "effects" VALUES('t492',1,1,'applied','{"kind":"write_report","title":"E-readers","body":"Take the second.\n\n- It is light.\n- It is cheap.\n- It reads EPUB."}','','{"text":"Report: E-readers","details":[],"note":"Assistant/Reports/2027-01-11 E-readers (t492).md","events":[]}');
INSERT INTO "effects" VALUES('g65k',1,1,'dropped','{"kind":"flag_urgent","text":"Grüße","deadline":"2027-01-11T07:00:00Z"}','','{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"]}');
INSERT INTO "effects" VALUES('g65k',2,1,'dropped','{"kind":"ask_owner","question":"Grüße","default":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',3,1,'dropped','{"kind":"control","action":"cancel","target":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',4,1,'dropped','{"kind":"show_status"}','',NULL);
INSERT INTO "effects" VALUES('g65k',5,1,'dropped','{"kind":"import_inbox"}','',NULL);
INSERT INTO "effects" VALUES('g65k',6,1,'dropped','{"kind":"add_goals","goals":["Grüße"]}','',NULL);
INSERT INTO "effects" VALUES('g65k',7,1,'dropped','{"kind":"write_report","title":"Grüße","body":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',8,1,'dropped','{"kind":"draft","to":"Grüße","subject":"Grüße","body":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',9,1,'dropped','{"kind":"add_todo","title":"Grüße","priority":"high","due":"2027-01-11","repeat":"Grüße","goal":"Grüße","details":["Grüße"]}','',NULL);
INSERT INTO "effects" VALUES('g65k',10,1,'dropped','{"kind":"change_todo","ref":"Grüße","status":"done","due":"2027-01-11","undate":true,"priority":"high"}','',NULL);
INSERT INTO "effects" VALUES('g65k',11,1,'dropped','{"kind":"tidy_todos","action":"sort"}','',NULL);
INSERT INTO "effects" VALUES('g65k',12,1,'dropped','{"kind":"survey_consoles"}','',NULL);
INSERT INTO "effects" VALUES('g65k',13,1,'dropped','{"kind":"offer_key","pane":"Grüße","key":"y"}','',NULL);
INSERT INTO "effects" VALUES('g65k',14,1,'dropped','{"kind":"press_key","target":{"id":"Grüße","name":"Grüße","tty":"Grüße","pid":2,"expected":"Grüße","ending":"Grüße"},"key":"y"}','',NULL);
INSERT INTO "effects" VALUES('g65k',15,1,'dropped','{"kind":"put_watch","title":"Grüße","ref":"Grüße","condition":"Grüße","minutes":2,"ping":true,"until":"2027-01-11","keep":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',16,1,'dropped','{"kind":"watch_met","finding":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',17,1,'dropped','{"kind":"show_history"}','',NULL);
INSERT INTO "effects" VALUES('g65k',18,1,'dropped','{"kind":"revert_change","change":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',19,1,'dropped','{"kind":"pull_changes","commit":"Grüße","changes":[{"path":"Grüße","before":"Grüße","after":"Grüße"}]}','',NULL);
INSERT INTO "effects" VALUES('g65k',20,1,'dropped','{"kind":"make_newspaper","without":["Grüße"],"reports":true,"images":true,"by_mail":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',21,1,'dropped','{"kind":"deliver_edition","day":"2027-01-11","number":2,"contents":{"Grüße":2},"posts":{"Grüße":["Grüße"]},"by_mail":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',22,1,'dropped','{"kind":"mark_read_on_feedbin"}','',NULL);
INSERT INTO "effects" VALUES('g65k',23,1,'dropped','{"kind":"review","since":"2027-01-11T07:00:00Z","remark":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',24,1,'dropped','{"kind":"revise","changes":[{"summary":"Grüße","reason":"Grüße","edit":{"note":"Grüße","old":"Grüße","new":"Grüße"}}],"read":{"Grüße":"Grüße"}}','',NULL);
INSERT INTO "effects" VALUES('g65k',25,1,'dropped','{"kind":"reject_change","note":"Grüße","summary":"Grüße","gate":"scope","reason":"Grüße","wording":"Grüße","is_final":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',26,1,'dropped','{"kind":"show_rejections"}','',NULL);
INSERT INTO "effects" VALUES('g65k',27,1,'dropped','{"kind":"add_event","title":"Grüße","start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","zone":"Grüße","repeat":"Grüße","location":"Grüße","details":"Grüße","remind":true,"calendar":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',28,1,'dropped','{"kind":"import_events","calendar":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',29,1,'dropped','{"kind":"change_event","ref":"Grüße","occurrence":"2027-01-11T07:00:00","cancel":true,"start":"2027-01-11T07:00:00","end":"2027-01-11T07:00:00","repeat":"Grüße","title":"Grüße","location":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',30,1,'dropped','{"kind":"snooze","until":"2027-01-11T07:00:00Z","request":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',31,1,'dropped','{"kind":"put_routine","name":"Grüße","schedule":"Grüße","request":"Grüße","zone":"Grüße","paused":true,"replace":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',32,1,'dropped','{"kind":"stay_silent"}','',NULL);
INSERT INTO "effects" VALUES('g65k',33,1,'dropped','{"kind":"set_away","until":"2027-01-11"}','',NULL);
INSERT INTO "effects" VALUES('g65k',34,1,'dropped','{"kind":"find","query":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',35,1,'dropped','{"kind":"remember","text":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',36,1,'dropped','{"kind":"change_memory","old":"Grüße","new":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',37,1,'dropped','{"kind":"add_instruction","text":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',38,1,'dropped','{"kind":"save_skill","name":"Grüße","description":"Grüße","body":"Grüße","replace":true}','',NULL);
INSERT INTO "effects" VALUES('g65k',39,1,'dropped','{"kind":"transcribe","recordings":[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]}','',NULL);
INSERT INTO "effects" VALUES('g65k',40,1,'dropped','{"kind":"create_note","path":"Grüße","body":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',41,1,'dropped','{"kind":"edit_note","path":"Grüße","old":"Grüße","new":"Grüße"}','',NULL);
INSERT INTO "effects" VALUES('g65k',42,1,'dropped','{"kind":"call_outside","server":"Grüße","tool":"Grüße","arguments":{"Grüße":"anything"}}','',NULL);
CREATE TABLE events (
        path TEXT PRIMARY KEY,
        calendar TEXT NOT NULL,
        uid TEXT NOT NULL,
        signature TEXT NOT NULL,
        gone FLAG NOT NULL DEFAULT 0,
        first_day INTEGER,
        last_day INTEGER,
        reminded_until MOMENT NOT NULL,
        remind_at MOMENT,
        event TEXT NOT NULL
    );
INSERT INTO "events" VALUES('Assistant/Calendars/personal/collect the parcel (s5dx).md','personal','s5dx-1@vault-assistant','140 1798280353661553691 1798280353666840076 Europe/Berlin None',0,739995,739995,1799650799.04339,1799940600,'{"uid": "s5dx-1@vault-assistant", "title": "collect the parcel", "start": {"wall": "2027-01-14T16:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": null, "skip": [], "also": [], "location": "", "description": "", "alarm": true, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}');
INSERT INTO "events" VALUES('Assistant/Calendars/personal/Bins (r55a).md','personal','r55a-1@vault-assistant','153 1798280353738000799 1798280353742840077 Europe/Berlin None',0,NULL,NULL,1799650799.04339,NULL,'{"uid": "r55a-1@vault-assistant", "title": "Bins", "start": {"wall": "2027-01-12T07:30:00", "zone": "Europe/Berlin", "fold": 0}, "end": null, "repeat": "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU", "skip": [], "also": [], "location": "", "description": "", "alarm": false, "sequence": 0, "modified": {"wall": "2027-01-11T07:00:00", "zone": "UTC", "fold": 0}}');
CREATE TABLE faults (
        key TEXT PRIMARY KEY,
        since MOMENT NOT NULL,
        urgent_at MOMENT,
        text TEXT NOT NULL
    ) WITHOUT ROWID;
CREATE TABLE jottings (
        seq INTEGER PRIMARY KEY,
        path TEXT NOT NULL,
        digest TEXT NOT NULL,
        request TEXT,
        place TEXT NOT NULL,
        text TEXT NOT NULL
    );
INSERT INTO "jottings" VALUES(1,'Inbox.md','844c7d139c45de892a1d','m34v','present','todo: renew passport by 31 March !high');
INSERT INTO "jottings" VALUES(2,'Inbox.md','0b0746d47a62ad94f74a','s5dx','present','remind me Thursday 16:30 to collect the parcel');
INSERT INTO "jottings" VALUES(3,'Inbox.md','4df4dd531f779ff4c8ef','r55a','present','calendar: Bins every second Tuesday 07:30');
INSERT INTO "jottings" VALUES(4,'Inbox.md','11f13dbe3c5b2438a318','j4kp','present','remember: no flights under 800 km');
INSERT INTO "jottings" VALUES(5,'Inbox.md','8b060fd33dbb26a46994','r4xh','present','routine: every Friday 17:00: todo: water the plants');
INSERT INTO "jottings" VALUES(6,'Inbox.md','8e22d1880d9c145cb11e','t492','present','Compare three e-readers');
INSERT INTO "jottings" VALUES(7,'Inbox.md','a9c6fe4b7cf078b1cc6d','d35e','present','Which day suits Anna?');
CREATE TABLE marks (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID
    ;
INSERT INTO "marks" VALUES('digest','{"day": 739992, "since": 1799564400.627236, "until": 1799564400.627236}');
INSERT INTO "marks" VALUES('duties','["Vault", "Event notes", "To-do list", "Inbox", "Routines", "Watches", "Rules", "Delivery", "History", "Workers", "Reminders", "Pings", "Digest", "Calendar feeds", "Inbox sweep", "Conflict copies", "Skills and instructions", "Search index", "Tidying the home", "Today note", "Status note"]');
INSERT INTO "marks" VALUES('feed:personal','["2 2027-01 False", "7943 1798280356229527263 1798280356230840126", "7943 1798280356241640475 1798280356246840126"]');
INSERT INTO "marks" VALUES('history:recorded','[5, "d5974192c961c3b73569"]');
INSERT INTO "marks" VALUES('inbox:places','["Inbox", "Inbox.md", "To-do.md"]');
INSERT INTO "marks" VALUES('inbox:quiet','["1e449401d4bc4a60d15a", 1799650801.168559]');
INSERT INTO "marks" VALUES('inbox:text','"> [!info]- Status\n> ![[Assistant/Status]]\n\n> [!tip]- What to write\n> One request per line. It is taken once you stop typing.\n>\n> `todo: renew passport by 31 March !high`\n> `remind me Thursday 16:30 to collect the parcel`\n> `event: Dentist on Friday at 9`\n> Or anything else, in your own words.\n\ntodo: renew passport by 31 March !high\nremind me Thursday 16:30 to collect the parcel\ncalendar: Bins every second Tuesday 07:30\nremember: no flights under 800 km\nroutine: every Friday 17:00: todo: water the plants\nCompare three e-readers\nWhich day suits Anna?\n"');
INSERT INTO "marks" VALUES('initialised','true');
INSERT INTO "marks" VALUES('status','["4302c59bc164f0396ef5", 1799650809.906873]');
INSERT INTO "marks" VALUES('todo:older-copies','[]');
INSERT INTO "marks" VALUES('todo:ours','"80a32ac9729df35b73ee"');
INSERT INTO "marks" VALUES('todo:seen','"80a32ac9729df35b73ee"');
INSERT INTO "marks" VALUES('todo:ticked','{}');
CREATE TABLE messages (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        channel TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'pending',
        changed MOMENT NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        message TEXT NOT NULL
    );
INSERT INTO "messages" VALUES(1,'Grüße','Grüße','sent',1799650800,'','{"key":"Grüße","channel":"Grüße","reply_to":{"Grüße":"anything"},"request":"Grüße","subject":"Grüße","text":"Grüße","problem":"Grüße","failed":true,"question":{"kind":"ask_owner","question":"Grüße","default":"Grüße"},"receipts":[{"text":"Grüße","details":["Grüße"],"note":"Grüße","events":["Grüße"]}],"drafts":[{"kind":"draft","to":"Grüße","subject":"Grüße","body":"Grüße"}],"enclosures":[{"name":"Grüße","media_type":"Grüße","file":"file"}],"proposal":["Grüße"],"note":"Grüße","cost":1.5,"ping":true}');
CREATE TABLE notices (
        seq INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        at MOMENT NOT NULL,
        kind TEXT NOT NULL,
        state TEXT NOT NULL DEFAULT 'new',
        digested FLAG NOT NULL DEFAULT 0,
        deadline MOMENT,
        text TEXT NOT NULL
    );
CREATE TABLE occurrences (
        item TEXT NOT NULL,
        due MOMENT NOT NULL,
        at MOMENT NOT NULL,
        ending TEXT NOT NULL,
        PRIMARY KEY (item, due)
    ) WITHOUT ROWID;
CREATE TABLE origins (item TEXT PRIMARY KEY, request TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/Bins (r55a).md','r55a');
INSERT INTO "origins" VALUES('Assistant/Calendars/personal/collect the parcel (s5dx).md','s5dx');
INSERT INTO "origins" VALUES('Assistant/Reports/2027-01-11 E-readers (t492).md','t492');
INSERT INTO "origins" VALUES('^va-m34v-1','m34v');
INSERT INTO "origins" VALUES('task:renew passport','m34v');
CREATE TABLE refusals (
        seq INTEGER PRIMARY KEY,
        channel TEXT NOT NULL,
        key TEXT NOT NULL,
        at MOMENT NOT NULL,
        sender TEXT NOT NULL,
        subject TEXT NOT NULL,
        reason TEXT NOT NULL,
        UNIQUE (channel, key)
    );
CREATE TABLE requests (
        seq INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        channel TEXT NOT NULL,
        key TEXT NOT NULL,
        received MOMENT NOT NULL,
        written MOMENT NOT NULL,
        parent TEXT,
        thread TEXT NOT NULL,
        state TEXT NOT NULL,
        awaits TEXT,
        ending TEXT,
        round INTEGER NOT NULL DEFAULT 1,
        changed MOMENT NOT NULL,
        tainted FLAG NOT NULL,
        reason TEXT NOT NULL DEFAULT '',
        obstacle TEXT NOT NULL DEFAULT '',
        note TEXT,
        model TEXT NOT NULL DEFAULT '',
        subject TEXT NOT NULL,
        reply_to TEXT NOT NULL,
        text TEXT NOT NULL,
        answer TEXT NOT NULL DEFAULT '',
        matter TEXT NOT NULL,
        chore TEXT,
        revision INTEGER NOT NULL DEFAULT 0,
        heard TEXT NOT NULL DEFAULT '[]',
        UNIQUE (channel, key)
    );
INSERT INTO "requests" VALUES(1,'m34v','inbox','cb860cb5594a4a0baf2d0d5a18843dca',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'m34v','done',NULL,NULL,1,1.79965080019922900201e+09,0,'','',NULL,'','','null','todo: renew passport by 31 March !high','','[]',NULL,8,'[]');
INSERT INTO "requests" VALUES(2,'s5dx','inbox','bfe5dfbddedd4ed799949b6710418b29',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'s5dx','done',NULL,NULL,1,1.79965080019922900201e+09,0,'','',NULL,'','','null','remind me Thursday 16:30 to collect the parcel','','[]',NULL,9,'[]');
INSERT INTO "requests" VALUES(3,'r55a','inbox','e0db750cb2fa41ba8fe099f5216331d4',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'r55a','done',NULL,NULL,1,1.79965080019922900201e+09,0,'','',NULL,'','','null','calendar: Bins every second Tuesday 07:30','','[]',NULL,10,'[]');
INSERT INTO "requests" VALUES(4,'j4kp','inbox','5b03432453b84fd29d696ab00772b575',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'j4kp','done',NULL,NULL,1,1.79965080019922900201e+09,0,'','',NULL,'','','null','remember: no flights under 800 km','','[]',NULL,11,'[]');
INSERT INTO "requests" VALUES(5,'r4xh','inbox','7f69b687a6a144bfa102bd73d19c76bb',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'r4xh','done',NULL,NULL,1,1.79965080019922900201e+09,0,'','',NULL,'','','null','routine: every Friday 17:00: todo: water the plants','','[]',NULL,12,'[]');
INSERT INTO "requests" VALUES(6,'t492','inbox','005530980da24776bdbbb153305d84e3',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'t492','done',NULL,NULL,1,1.79965080984746909138e+09,0,'','','Assistant/Reports/2027-01-11 E-readers (t492).md','scripted','','null','Compare three e-readers','# E-readers

Take the second.

- It is light.
- It is cheap.
- It reads EPUB.','[]',NULL,18,'[]');
INSERT INTO "requests" VALUES(7,'d35e','inbox','4002b016c0fe461ba0c45981990c2837',1.79965080003989195828e+09,1.79965080004338502887e+09,NULL,'d35e','waiting','answer',NULL,1,1.79965080976629495613e+09,0,'Question: Tuesday or Friday? Answer with “d35e: …”.','',NULL,'scripted','','null','Which day suits Anna?','','[]',NULL,16,'[]');
INSERT INTO "requests" VALUES(8,'g65k','mail','every-effect',1799650800,1799650800,NULL,'g65k','cancelled',NULL,NULL,1,1799650800,1,'','',NULL,'','','{"to": "me@example.org"}','One effect of every kind','','[{"name":"Grüße","media_type":"Grüße","text":"Grüße","file":"Grüße","own":true}]',NULL,19,'[]');
CREATE TABLE routines (
        path TEXT PRIMARY KEY,
        state TEXT NOT NULL,
        schedule TEXT NOT NULL,
        start MOMENT NOT NULL,
        zone TEXT NOT NULL,
        rule TEXT NOT NULL,
        request TEXT NOT NULL,
        is_review FLAG NOT NULL,
        ran_until MOMENT NOT NULL,
        last_run TEXT
    );
INSERT INTO "routines" VALUES('Assistant/Routines/Weekly review.md','active','every Sunday 18:00 (Europe/Berlin)',1800205200,'Europe/Berlin','FREQ=WEEKLY;BYDAY=SU','Write my weekly review from the facts given, under the title "Weekly review": how each goal moved, which stale to-dos to do or drop, what failed, and what it cost. Suggest at most three things for next week. Change nothing.',1,1.79965080006250405307e+09,NULL);
INSERT INTO "routines" VALUES('Assistant/Routines/Todo water the plants.md','active','every Friday 17:00 (Europe/Berlin)',1800028800,'Europe/Berlin','FREQ=WEEKLY;BYDAY=FR','todo: water the plants',0,1.79965080019922900201e+09,NULL);
CREATE TABLE spend (
        seq INTEGER PRIMARY KEY,
        request TEXT NOT NULL,
        round INTEGER NOT NULL,
        at MOMENT NOT NULL,
        model TEXT NOT NULL,
        dollars REAL NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL,
        priced FLAG NOT NULL,
        state TEXT NOT NULL
    );
INSERT INTO "spend" VALUES(1,'d35e',1,1799650800.73882,'scripted',0.0006,100,20,1,'settled');
INSERT INTO "spend" VALUES(2,'t492',1,1799650800.74139,'scripted',0.0006,100,20,1,'settled');
CREATE TABLE task_lines (
        line TEXT PRIMARY KEY,
        ref TEXT NOT NULL,
        ours FLAG NOT NULL,
        shared FLAG NOT NULL,
        since MOMENT NOT NULL
    ) WITHOUT ROWID;
INSERT INTO "task_lines" VALUES('- [ ] renew passport ⏫ 📅 2027-03-31 ^va-m34v-1','va-m34v-1',1,0,1.79965080019922900201e+09);
CREATE TABLE thread_tokens (token TEXT PRIMARY KEY, request TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE ticks (
        seq INTEGER PRIMARY KEY,
        at MOMENT NOT NULL,
        description TEXT NOT NULL
    );
CREATE TABLE writes (
        seq INTEGER PRIMARY KEY,
        request TEXT,
        key TEXT NOT NULL,
        path TEXT NOT NULL,
        at MOMENT NOT NULL,
        state TEXT NOT NULL,
        after_digest TEXT NOT NULL,
        hunks TEXT NOT NULL,
        created FLAG NOT NULL,
        before BLOB,
        UNIQUE (key, path)
    );
INSERT INTO "writes" VALUES(1,'m34v','m34v-1','To-do.md',1.79965080019922900201e+09,'written','80a32ac9729df35b73ee','[{"at": 4, "removed": [], "added": ["- [ ] renew passport \u23eb \ud83d\udcc5 2027-03-31 ^va-m34v-1\n"], "above": ["## High", "", "> Tick, reword, move or delete anything. The assistant adds at the end of a section and never re-sorts unasked. The ranked view is [[Assistant/Today|Today]]."], "below": ["", "## Medium", ""], "copies": {}, "before": "904697f5d15253df", "after": "80a32ac9729df35b"}]',0,X'7801358EB10E82500C4577BEE21A56D13F207173D08D8D30BCD02A8DF26A5E0B84C48FF7897169EF6D724E5AA3DDB9BCBA0ACD2086A79823EF55A764458D46FAC71E89174DB4C7A8334313889FEC8C10571F24DE0F99CDCD2CC3213A029121383C5F3912F48600E3DE4563860891674ED95A9926374C31D883E9A74921E68C5978F93ED2B6A7BFF7D82885F5BDCDAE3B144559E22CF7610B572699C62D5E74293E61D24874');
INSERT INTO "writes" VALUES(2,'s5dx','s5dx-1','Assistant/Calendars/personal/collect the parcel (s5dx).md',1.79965080019922900201e+09,'written','96a05b2766dc89642d73','[]',1,NULL);
INSERT INTO "writes" VALUES(3,'r55a','r55a-1','Assistant/Calendars/personal/Bins (r55a).md',1.79965080019922900201e+09,'written','bd4a65c442fb81216b85','[]',1,NULL);
INSERT INTO "writes" VALUES(4,'j4kp','j4kp-1','Assistant/Memory.md',1.79965080019922900201e+09,'written','229a2ae5fcb2e81d860a','[{"at": 3, "removed": [], "added": ["- no flights under 800 km (2027-01-11, inbox j4kp)\n"], "above": ["", "> What the assistant knows about you, one fact per line. Edit or delete any of it, or write `remember: \u2026` in the inbox.", "> [!tip]- What this is"], "below": [], "copies": {}, "before": "20d798265b7d098a", "after": "229a2ae5fcb2e81d"}]',0,X'7801358D310EC2400C04FB7BC5D2431E40918E375020A4DC1147B148ECC87614D2F11A1EC64BB8866AB5A31D6D8BDB2178B99F701D73204676B0A7F65F09D99D3DB2049EA29B23175D03BBAE47A81086FC082C649858A8C1A5E7801A7A9A28AA2C3B7400471D1B36E3CA3AA399E64276C6F7FDE9C0526FA946D15793D20F673C32BB');
INSERT INTO "writes" VALUES(5,'r4xh','r4xh-1','Assistant/Routines/Todo water the plants.md',1.79965080019922900201e+09,'written','913ae79963c35543c24b','[]',1,NULL);
INSERT INTO "writes" VALUES(6,'t492','t492-1','Assistant/Reports/2027-01-11 E-readers (t492).md',1.79965080984746909138e+09,'written','058765c8fdfa13f170e4','[]',1,NULL);
CREATE INDEX requests_by_state ON requests (state, changed);
CREATE INDEX requests_in_delivery ON requests (seq) WHERE ending IS NOT NULL;
CREATE INDEX requests_by_thread ON requests (thread);
CREATE INDEX requests_by_revision ON requests (revision);
CREATE INDEX requests_by_time ON requests (written);
CREATE INDEX attempts_by_request ON attempts (request);
CREATE INDEX messages_by_state ON messages (state, channel, changed);
CREATE INDEX writes_by_request ON writes (request);
CREATE INDEX writes_by_path ON writes (path, after_digest);
CREATE INDEX spend_by_request ON spend (request);
CREATE INDEX spend_by_time ON spend (at);
CREATE INDEX jottings_by_place ON jottings (path, place);
CREATE INDEX jottings_by_digest ON jottings (digest);
CREATE INDEX jottings_untaken ON jottings (place) WHERE request IS NULL;
CREATE INDEX jottings_present ON jottings (path) WHERE place = 'present';
CREATE INDEX task_lines_unshared ON task_lines (line) WHERE NOT shared;
CREATE INDEX ticks_by_time ON ticks (at);
CREATE INDEX events_by_uid ON events (uid);
CREATE INDEX events_by_reminder ON events (remind_at) WHERE remind_at IS NOT NULL;
CREATE INDEX notices_by_state ON notices (state, at);
CREATE INDEX notices_by_time ON notices (at);
COMMIT;
PRAGMA user_version = 1;
