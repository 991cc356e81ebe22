#include "views/draw/table.h"

#include "tests/support/test.h"

static const struct row tree[] = {
	{ "fruit", .order = 1 },
	{ "apple", .depth = 1, .order = 2 },
	{ "fig", .depth = 1, .order = NAN },
	{ "plum", .depth = 1, .order = 7 },
	{ "nuts", .order = 5, .folded = true },
	{ "pecan", .depth = 1, .order = 3 },
};

struct list {
	struct table table;
	struct query query;
	struct text text;
};

static int list_setup(void **state)
{
	struct list *list = xcalloc(1, sizeof(*list));

	list->table.sortable = 1U << 2;
	*state = list;
	return 0;
}

static int list_teardown(void **state)
{
	struct list *list = *state;

	table_clear(&list->table);
	text_clear(&list->text);
	free(list);
	return 0;
}

static void fill(struct list *list)
{
	table_begin(&list->table, &list->query);
	for (size_t i = 0; i < ARRAY_SIZE(tree); i++)
		table_add(&list->table, tree[i], tree[i].key);
	table_end(&list->table);
}

/* Applies the action and returns the visible rows, with a mark on the selected one. */
static const char *after(struct list *list, enum action action)
{
	fill(list);
	table_act(&list->table, (struct input){ .action = action });
	fill(list);
	list->text.length = 0;
	text_add(&list->text, "");
	for (int i = 0; i < list->table.count; i++)
		text_printf(&list->text, "%s%s ", i == list->table.cursor ? ">" : "",
			    table_row(&list->table, i)->key);
	return list->text.bytes;
}

static void moves_and_folds(void **state)
{
	assert_string_equal(after(*state, ACTION_UP), ">fruit apple fig plum nuts ");
	assert_string_equal(after(*state, ACTION_LAST), "fruit apple fig plum >nuts ");
	assert_string_equal(after(*state, ACTION_RIGHT), "fruit apple fig plum >nuts pecan ");
	assert_string_equal(after(*state, ACTION_UP), "fruit apple fig >plum nuts pecan ");
	assert_string_equal(after(*state, ACTION_LEFT), ">fruit apple fig plum nuts pecan ");
	assert_string_equal(after(*state, ACTION_FOLD), ">fruit nuts pecan ");
}

static void the_selection_follows_a_sort_among_siblings(void **state)
{
	struct list *list = *state;

	after(list, ACTION_DOWN);
	assert_string_equal(after(list, ACTION_SORT), "nuts fruit plum >apple fig ");
	assert_string_equal(after(list, ACTION_REVERSE), "fruit >apple plum fig nuts ");
	list->table.flat = true;
	assert_string_equal(after(list, ACTION_REVERSE), "plum pecan >apple fig ");
	assert_string_equal(after(list, ACTION_SORT_BACK), ">apple fig plum pecan ");
}

static void search_unfolds_and_wraps_around(void **state)
{
	struct list *list = *state;

	*list->query.search = 'P';
	assert_string_equal(after(list, ACTION_FIND), "fruit >apple fig plum nuts ");
	assert_string_equal(after(list, ACTION_FIND), "fruit >apple fig plum nuts ");
	assert_string_equal(after(list, ACTION_FIND_PREVIOUS), "fruit apple fig plum nuts >pecan ");
	assert_string_equal(after(list, ACTION_FIND_NEXT), "fruit >apple fig plum nuts pecan ");
}

static void a_filter_keeps_parents_and_children(void **state)
{
	struct list *list = *state;

	list->query = (struct query){ .filter = "PEC" };
	assert_string_equal(after(list, ACTION_NONE), ">nuts pecan ");
	list->query = (struct query){ .filter = "fruit" };
	assert_string_equal(after(list, ACTION_NONE), ">fruit apple fig plum ");
	list->query = (struct query){ .filter = "none", .search = "x" };
	assert_string_equal(after(list, ACTION_FIND_NEXT), "");
	assert_null(table_item(&list->table));
}

static void scrolls_no_further_than_it_must(void **state)
{
	(void)state;
	assert_int_equal(scroll_to(3, 5, 4, 20), 3);
	assert_int_equal(scroll_to(3, 9, 4, 20), 6);
	assert_int_equal(scroll_to(3, 1, 4, 20), 1);
	assert_int_equal(scroll_to(9, 9, 30, 20), 0);
}

#define list_test(test) cmocka_unit_test_setup_teardown(test, list_setup, list_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		list_test(moves_and_folds),
		list_test(the_selection_follows_a_sort_among_siblings),
		list_test(search_unfolds_and_wraps_around),
		list_test(a_filter_keeps_parents_and_children),
		list_test(scrolls_no_further_than_it_must),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
