#include "runners/process/outbox.h"
#include "tests/test.h"

// Writes `version` into the files "a" and "sub/b" of "box", or none for NULL. Returns the notices.
static const char *write_box(const char *version)
{
    g_autoptr(Outbox) outbox = outbox_open("box", NULL);
    ck_assert(!version || (outbox_put(outbox, "a", version, -1, NULL) &&
                           outbox_put(outbox, "sub/b", version, -1, NULL)));
    ck_assert(outbox_deliver(outbox, "", NULL));
    g_ptr_array_add(outbox->notices, NULL);
    g_autofree char *notices = g_strjoinv("\n", (char **)outbox->notices->pdata);
    return text_of("%s", notices);
}

static gboolean is_untouched(void)
{
    g_autoptr(Outbox) outbox = outbox_open("box", NULL);
    return outbox_is_untouched(outbox);
}

TEST(what_nobody_touched_is_replaced_and_then_removed)
{
    write_box("1");
    ck_assert_str_eq(write_box("2"), "");
    ck_assert_str_eq(expect(0, "cat box/a box/sub/b; ls box").out, "22a\nsub\n");
    write_box(NULL);
    expect(1, "test -e box");
}

// What the user does after the first writing, and what must hold after each later one.
static const struct {
    const char *change, *check, *new_version;
} changes[] = {
    {"echo mine >> a", "grep mine a", "a.new"},
    {"echo mine >> a; echo too > a.new", "grep mine a && grep too a.new", "a.new.2"},
    {"rm a; mkdir a; echo mine > a/x", "grep mine a/x", "a.new"},
    {"rm a; mkfifo a", "test -p a", "a.new"},
    {"rm a; ln -s nowhere a", "test -L a -a ! -e nowhere", "a.new"},
    {"mv a ../kept; ln -s ../kept a", "test -L a && grep 1 ../kept", "a.new"},
    {"mv sub ../kept; ln -s ../kept sub", "test -L sub && grep 1 ../kept/b", "sub.new/b"},
    {"rm -r sub; echo mine > sub", "grep mine sub", "sub.new/b"},
    {"echo mine > sub/c; mkdir empty", "grep mine sub/c && test -d empty", "sub/b"},
    {"mkdir copy; cp -r a sub .optmatrix-written copy", "grep 1 copy/a copy/sub/b", "a"},
    {"echo mine > a; rm .optmatrix-written", "grep mine a.1", "a"},
};

TEST_EACH(nothing_of_the_users_is_lost, changes)
{
    write_box("1");
    ck_assert(is_untouched());
    expect(0, "cd box; %s", changes[_i].change);
    ck_assert(!is_untouched());
    for (const char *const *version = (const char *[]){"2", "3", NULL}; *version; version++) {
        const char *notices = write_box(*version);
        if (strstr(changes[_i].new_version, ".new"))
            assert_has(notices, "is kept; the new version is box/");
        ck_assert_str_eq(read_file(text_of("box/%s", changes[_i].new_version)), *version);
        expect(0, "cd box; %s", changes[_i].check);
    }
    write_box(NULL);
    expect(0, "cd box; %s && test ! -e %s", changes[_i].check, changes[_i].new_version);
}

TEST(a_new_version_that_is_moved_into_place_is_no_edit)
{
    write_box("1");
    write_file("box/a", "mine");
    write_box("2");
    expect(0, "mv box/a.new box/a");
    ck_assert_str_eq(write_box("3"), "");
    ck_assert_str_eq(read_file("box/a"), "3");
}

// A name that is too long once it ends in .new stops the delivery after its first file has moved.
TEST(a_delivery_that_stops_halfway_leaves_no_false_edit)
{
    const char *name = text_of("m%0253d", 0);
    write_box("1");
    write_file(text_of("box/%s", name), "mine");
    Outbox *outbox = outbox_open("box", NULL);
    for (const char *const *file = (const char *[]){"a", "sub/b", NULL}; *file; file++)
        ck_assert(outbox_put(outbox, *file, "2", -1, NULL));
    ck_assert(outbox_put_link(outbox, name, "a", NULL));
    ck_assert(!outbox_deliver(outbox, "", NULL));
    outbox_free(outbox);
    ck_assert_str_eq(expect(0, "cat box/a box/sub/b").out, "21");
    ck_assert_str_eq(write_box("3"), "");
    ck_assert_str_eq(expect(0, "cat box/a box/sub/b").out, "33");
}

TEST(a_file_that_a_stopped_delivery_never_wrote_is_not_taken_for_deleted)
{
    const char *name = text_of("m%0253d", 0);
    write_box("1");
    write_file(text_of("box/%s", name), "mine");
    for (int stops = TRUE; stops >= FALSE; stops--) {
        g_autoptr(Outbox) outbox = outbox_open("box", NULL);
        ck_assert(outbox_put(outbox, "z", "2", -1, NULL));
        ck_assert(!stops || outbox_put_link(outbox, name, "a", NULL));
        outbox_keep_deletions(outbox);
        ck_assert(outbox_deliver(outbox, "", NULL) == !stops);
    }
    ck_assert_str_eq(read_file("box/z"), "2");
}

TEST(a_folder_that_programs_read_is_renamed_whole)
{
    write_box("1");
    expect(0, "echo mine > box/sub/b; echo mine > box/sub/c");
    g_autoptr(Outbox) outbox = outbox_open("box", NULL);
    ck_assert(outbox_put(outbox, "sub/b", "2", -1, NULL) && outbox_make_room(outbox, "sub", NULL) &&
              outbox_deliver(outbox, "sub/", NULL));
    ck_assert_str_eq(expect(0, "cat box/a box/sub/* box/sub.1/*").out, "12mine\nmine\n");
}
