return "imul rax, rax\n imul rax, rax"
