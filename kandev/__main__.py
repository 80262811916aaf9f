from kandev.cli import main

main(prog_name="kandev")
